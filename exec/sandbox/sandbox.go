// Package sandbox limits what a command can reach, with Landlock and seccomp.
//
// Prepare turns a Spec into a Box. Box.Enter applies it to the calling thread, and so to all that the thread starts.
package sandbox

// Kind is how much a command starts out with.
type Kind string

const (
	// Strict grants the system's directories and what the Spec names.
	Strict Kind = "strict"
	// Open grants what the command's uid could do, less the hidden paths.
	Open Kind = "open"
	// None applies nothing.
	None Kind = "none"
)

// Spec says what a command may reach. Paths are absolute, and one that does not exist is skipped.
type Spec struct {
	Kind Kind
	// Read and Write are files, or directories with all beneath them. Write implies Read.
	// A symlink inside one of these directories is not followed out of it.
	Read, Write []string
	// Exec lists the only programs, or directories of programs, that may be started besides Program.
	// If it is nil, whatever can be read may be started.
	Exec []string
	// Program is the command's own executable. It and its interpreters can always be read and started.
	Program string
	// Path is the command's PATH, on which "#!/usr/bin/env X" finds X. It defaults to this process's.
	Path string
	// Hide is never reachable, but for Read and Write paths that are spelled as lying beneath it.
	// A hidden path need not exist yet.
	Hide []string
	// Network allows any address; Hosts allows only these, through a proxy. Open implies Network and UnixSockets.
	Network     bool
	Hosts       []string
	UnixSockets bool
	// Leased marks a command that holds a secret. It loses /dev/shm, where it could leave the secret for others.
	Leased bool
	// NonRoot promises that the command will not run as uid 0, which spares hiding the credentials under /etc from it.
	NonRoot bool
	// ABI is the Landlock level to apply. Zero means the kernel's.
	ABI int
}

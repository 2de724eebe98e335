package exec

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/genesisguard/genesisguard/exec/lease"
)

// A pipe's capacity: a command that fills the first gets the second, and so fewer and larger reads.
const (
	usualPipe = 64 << 10
	widePipe  = 256 << 10
)

var buffers = sync.Pool{New: func() any { return new([widePipe]byte) }}

// pipes join the guard straight to a command's stdin, stdout and stderr.
type pipes struct {
	ours   []*os.File
	theirs []int
}

func newPipes() (*pipes, error) {
	p := &pipes{}
	for _, ourEnd := range []int{1, 0, 0} {
		var ends [2]int
		if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
			p.close()
			return nil, err
		}
		_, _ = unix.FcntlInt(uintptr(ends[ourEnd]), unix.F_SETFL, unix.O_NONBLOCK) // so that Go polls it
		p.ours, p.theirs = append(p.ours, os.NewFile(uintptr(ends[ourEnd]), "pipe")), append(p.theirs, ends[1-ourEnd])
	}
	return p, nil
}

func (p *pipes) closeTheirs() {
	closeAll(p.theirs...)
	p.theirs = nil
}

func (p *pipes) close() {
	p.closeTheirs()
	for _, file := range p.ours {
		file.Close()
	}
}

// connect starts the copying. Once the command has ended, drain waits until all that it wrote has been passed on.
func (p *pipes) connect(streams IO, redactor *lease.Redactor) (drain func(cutOff bool)) {
	stdin, outputs := p.ours[0], p.ours[1:]
	if streams.Stdin != nil {
		go func() {
			// Input that broke off must not look whole: the pipe then stays open until the command ends.
			if _, err := io.Copy(stdin, streams.Stdin); err == nil {
				stdin.Close()
			}
		}()
	}
	var pumps sync.WaitGroup
	var turn sync.Mutex
	var redacted [2]*lease.Stream
	for i, w := range []io.Writer{streams.Stdout, streams.Stderr} {
		if w == nil {
			w = io.Discard
		}
		if w = (exclusive{&turn, w}); redactor != nil {
			redacted[i] = redactor.Writer(w)
			w = redacted[i]
		}
		pumps.Go(func() {
			if pump(w, outputs[i]) != nil {
				redacted[i] = nil
			}
			outputs[i].Close()
		})
	}
	return func(cutOff bool) {
		for _, file := range outputs {
			_ = file.SetReadDeadline(time.Unix(1, 0))
		}
		pumps.Wait()
		for _, stream := range redacted {
			if stream != nil {
				_ = stream.End(cutOff)
			}
		}
	}
}

// pump copies a pipe until its end or its deadline, and then what is still in it. It does not wait for the
// pipe's end after that, because the command may have passed its own end to some process outside its tree.
func pump(w io.Writer, pipe *os.File) error {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return err
	}
	var failed error
	var widened bool
	// move returns 0 at the end, and less if the pipe is empty. A quiet command holds no buffer.
	move := func(fd uintptr) int {
		buffer := buffers.Get().(*[widePipe]byte)
		defer buffers.Put(buffer)
		n, _ := unix.Read(int(fd), buffer[:])
		if n == usualPipe && !widened {
			_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, widePipe)
			widened = true
		}
		if n > 0 {
			_, failed = w.Write(buffer[:n])
		}
		return n
	}
	for n := 1; n > 0 && err == nil && failed == nil; {
		err = raw.Read(func(fd uintptr) bool { n = move(fd); return n >= 0 })
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = raw.Control(func(fd uintptr) {
			left, _ := unix.IoctlGetUint32(int(fd), unix.TIOCINQ)
			for n, moved := 1, 0; n > 0 && moved < int(left) && failed == nil; moved += n {
				n = move(fd)
			}
		})
	}
	return errors.Join(failed, err)
}

// exclusive is a writer that takes turns with others.
type exclusive struct {
	turn *sync.Mutex
	io.Writer
}

func (e exclusive) Write(p []byte) (int, error) {
	e.turn.Lock()
	defer e.turn.Unlock()
	return e.Writer.Write(p)
}

func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd)
	}
}

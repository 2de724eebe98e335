package store

// Confinement is a launcher that has registered. It is stored so that a guard knows the launcher's
// connections from the first moment after a restart.
type Confinement struct {
	PID            int      `json:"pid"`
	Process        string   `json:"process"` // tells the launcher from a later process with its pid
	Agent          string   `json:"agent"`
	UID            uint32   `json:"uid"`
	GID            uint32   `json:"gid"`
	Groups         []uint32 `json:"groups,omitempty"`
	ReporterDigest string   `json:"reporter_digest"`
}

// Confinement returns nil where no launcher has had this pid.
func (tx *Tx) Confinement(pid int) *Confinement {
	return load[Confinement](tx, confinementsBucket, numberKey(int64(pid)))
}

// Confinements returns every launcher that has not been removed.
func (tx *Tx) Confinements() []*Confinement { return loadAll[Confinement](tx, confinementsBucket, "") }

// SaveConfinement stores a launcher.
func (tx *Tx) SaveConfinement(c *Confinement) {
	tx.save(confinementsBucket, numberKey(int64(c.PID)), c)
}

// RemoveConfinement forgets a launcher that has ended.
func (tx *Tx) RemoveConfinement(pid int) { tx.remove(confinementsBucket, numberKey(int64(pid))) }

package server

import (
	"errors"
	"reflect"
	"time"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/server/config"
)

// keyPoll is how often key files are read again. Polling also sees the symlink swaps of a mounted secret.
const keyPoll = 2 * time.Second

// Reload reads the configuration again, in the admin's name if one asked. After an error the old one stays.
func (s *Server) Reload(admin string) error {
	s.configMu.Lock()
	defer s.configMu.Unlock()
	next, err := s.source.Load()
	if err != nil {
		return err
	}
	addresses := func(c *config.Config) []any { return []any{c.Socket, c.Host, c.Port, c.MetricsListen} }
	if !reflect.DeepEqual(addresses(next), addresses(s.config)) {
		return errors.New("socket, host, port and metrics_listen change only with a restart; put them back, or restart the guard")
	}
	return s.adopt(next, admin)
}

func (s *Server) adopt(next *config.Config, admin string) error {
	if err := s.guard.Reload(next.Config, admin); err != nil {
		return err
	}
	s.config = next
	return nil
}

func (s *Server) watchKeys() {
	ticker := time.NewTicker(keyPoll)
	defer ticker.Stop()
	reported := ""
	for {
		select {
		case <-s.stopping.Done():
			return
		case <-ticker.C:
		}
		if err := s.refreshKeys(); err == nil {
			reported = ""
		} else if err.Error() != reported {
			reported = err.Error()
			s.options.Log.Error("a key file has changed and cannot be used; the old keys stay in force", zap.Error(err))
		}
	}
}

func (s *Server) refreshKeys() error {
	s.configMu.Lock()
	defer s.configMu.Unlock()
	next, err := s.config.WithFreshKeys()
	if next == nil {
		return err
	}
	if err := s.adopt(next, ""); err != nil {
		return err
	}
	s.options.Log.Info("a key file has changed; the new keys are in force")
	return nil
}

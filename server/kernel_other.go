//go:build !linux

package server

import (
	"errors"
	"net"

	"github.com/genesisguard/genesisguard/policy"
)

var errNotLinux = errors.New("the guard runs on Linux only; here, only the client commands work")

func hideMemory() error { return errNotLinux }

func readPeer(*net.UnixConn) (policy.Peer, error) { return policy.Peer{}, errNotLinux }

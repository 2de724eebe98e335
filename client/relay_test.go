package client_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/genesisguard/genesisguard/client"
	"github.com/genesisguard/genesisguard/server/guardtest"
)

// through returns a client whose replies pass through edit, which cuts the connection by returning nil.
func through(t *testing.T, site *guardtest.Site, edit func([]byte) []byte) *client.Client {
	listener, err := net.Listen("unix", site.Path(strings.ReplaceAll(t.Name(), "/", "-")[len(t.Name())-8:]))
	guardtest.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(near net.Conn) {
		defer near.Close()
		far, err := net.Dial("unix", site.Socket)
		if err != nil {
			return
		}
		defer far.Close()
		go func() { _, _ = io.Copy(far, near) }()
		for buffer := make([]byte, 1<<20); ; {
			n, err := far.Read(buffer)
			edited := edit(buffer[:n])
			if err != nil || edited == nil {
				return
			}
			_, _ = near.Write(edited)
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay(near)
		}
	}()
	c, err := client.Dial(client.Config{Socket: listener.Addr().String(), Identity: client.IdentityDir(site.Identity("coder"))})
	guardtest.Must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestALostReplyIsAskedForAgainAndNothingRunsTwice(t *testing.T) {
	site, _ := serve(t)
	for _, mode := range []string{"captured", "streamed"} {
		t.Run(mode, func(t *testing.T) {
			var cut atomic.Bool
			c := through(t, site, func(data []byte) []byte {
				if bytes.Contains(data, []byte("receipt_id")) && !cut.Swap(true) {
					return nil
				}
				return data
			})
			var stdout bytes.Buffer
			command := site.In("sh", "-c", "echo one; sleep 0.1; echo two | tee -a "+mode)
			if mode == "streamed" {
				command.Stdout = &stdout
			}
			result := guardtest.Expect(t, c, command, "")
			if output := stdout.String() + string(result.Stdout); !result.Replayed || output != "one\ntwo\n" || site.Read("workspace/"+mode) != "two\n" {
				t.Errorf("%q, %+v", output, result)
			}
		})
	}
}

func TestAnAlteredReplyIsNotBelieved(t *testing.T) {
	site, _ := serve(t)
	for name, swap := range map[string][2]string{
		"unaltered": {"nothing", "NOTHING"}, "in-output": {"HELLO", "HOWDY"}, "in-record": {`"advisory"`, `"ADVISORY"`},
		"in-receipt": {`"subprocess_exit_code":1`, `"subprocess_exit_code":0`},
	} {
		t.Run(name, func(t *testing.T) {
			c := through(t, site, func(data []byte) []byte {
				return append([]byte{}, bytes.ReplaceAll(data, []byte(swap[0]), []byte(swap[1]))...)
			})
			for _, stdout := range []io.Writer{nil, io.Discard} {
				command := site.In("sh", "-c", "echo hello | tr a-z A-Z; exit 1")
				command.Stdout = stdout
				if _, err := c.Run(t.Context(), command); (err == nil) != (name == "unaltered") || err != nil && !errors.Is(err, client.ErrUnverified) {
					t.Error(err)
				}
			}
		})
	}
}

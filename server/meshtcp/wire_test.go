package meshtcp_test

import (
	"bytes"
	"errors"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/genesisguard/genesisguard/policy"
	"github.com/genesisguard/genesisguard/server/guardtest"
	"github.com/genesisguard/genesisguard/server/meshtcp"
)

func TestARequestIsFoundHoweverItArrives(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	reply := exchange(t, p.address, p.request("true"))
	expect(t, "in one write, left open", reply, ran)
	if bytes.ContainsAny(reply, " \n") {
		t.Errorf("the reply is not compact: %s", reply)
	}
	expect(t, "amid white space", exchange(t, p.address, []byte(" \r\n"+string(p.request("true"))+"\r\n")), ran)
	expect(t, "with braces in a string", exchange(t, p.address, p.request("true", "--", `}"}\`)), ran)
	expect(t, "over 64 KiB", exchange(t, p.address, p.request("true", "--", strings.Repeat("é", 50_000))), ran)

	conn := dial(t, p.address)
	for _, b := range p.request("true", "--", "é😀") {
		_, err := conn.Write([]byte{b})
		guardtest.Must(t, err)
		time.Sleep(50 * time.Microsecond)
	}
	expect(t, "byte by byte", replyOn(conn), ran)

	conn = dial(t, p.address)
	_, err := conn.Write(p.request("true"))
	guardtest.Must(t, errors.Join(err, conn.CloseWrite()))
	expect(t, "half-closed", replyOn(conn), ran)
}

func TestAnOversizedRequestGetsItsRejection(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	expect(t, "too large", exchange(t, p.address, p.request("true", "--", strings.Repeat("x", policy.MaxRequestBytes))), policy.RequestTooLarge)
	expect(t, "afterwards", exchange(t, p.address, p.request("true")), ran)
}

func TestGarbageIsAnsweredInPlainWords(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	good := string(p.request("true"))
	internals := regexp.MustCompile(`\bjson:|\.go\b|goroutine|signed\.|` + regexp.QuoteMeta(p.Dir))
	for name, text := range map[string]string{
		"an array": "[]", "null": "null ", "an empty object": "{}", "binary": "\x00\xff\x16\x03", "HTTP": "POST / HTTP/1.1\r\n\r\n" + good,
		"a byte order mark":   "\ufeff" + good,
		"a numeric id":        `{"request_id":7}`,
		"a duplicate key":     `{"subprocess_command":["false"],` + good[1:],
		"an unsigned member":  `{"note":"x",` + good[1:],
		"a key in other case": strings.Replace(good, "request_id", "Request_ID", 1),
		"bad UTF-8":           strings.Replace(good, `"true"`, "\"tr\xffue\"", 1),
		"deep nesting":        strings.Repeat("[", 20_000),
	} {
		reply := exchange(t, p.address, []byte(text))
		if expect(t, name, reply, policy.MalformedRequest); internals.MatchString(detail(t, reply)) {
			t.Errorf("%s: the detail shows the guard's insides: %s", name, reply)
		}
	}
	conn := dial(t, p.address)
	_, err := conn.Write([]byte(good[:len(good)-1]))
	guardtest.Must(t, errors.Join(err, conn.CloseWrite()))
	expect(t, "cut short", replyOn(conn), policy.MalformedRequest)
	expect(t, "the request that they were made from", exchange(t, p.address, []byte(good)), ran)
}

func TestIdleAndSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()
	p := serve(t, "")
	idle, slow := dial(t, p.address), dial(t, p.address)
	go func() {
		for _, b := range p.request("true") {
			if _, err := slow.Write([]byte{b}); err != nil {
				return
			}
			time.Sleep(200 * time.Millisecond)
		}
	}()
	expect(t, "meanwhile", exchange(t, p.address, p.request("true")), ran)
	for name, conn := range map[string]net.Conn{"idle": idle, "slow": slow} {
		reply := replyOn(conn)
		if expect(t, name, reply, policy.MalformedRequest); !strings.Contains(detail(t, reply), "within 10s") {
			t.Errorf("%s: %s", name, reply)
		}
	}
}

func TestIdleConnectionsAreCappedAndLockNobodyOut(t *testing.T) {
	p := serve(t, "")
	oldest := dial(t, p.address)
	for range 1100 {
		dial(t, p.address)
	}
	expect(t, "past the cap", exchange(t, p.address, p.request("true")), ran)
	if n, err := oldest.Read(make([]byte, 1)); n > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the oldest connection kept its place: %d bytes, %v", n, err)
	}
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	for host, served := range map[string]bool{
		"127.0.0.1": true, "localhost": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false, "guard.example": false,
	} {
		listener, err := meshtcp.Listen(host, 0)
		if err == nil {
			listener.Close()
		}
		if served != (err == nil) || !served && !strings.Contains(err.Error(), "loopback only") {
			t.Errorf("%q: %v", host, err)
		}
	}
}

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"time"
)

const (
	turn = 50 // commands in a row
	// loggedRefusals stays within an agent's allowance of log entries: past it, a refusal is only counted, which is cheaper.
	loggedRefusals = 180
	settle         = 10 * time.Millisecond
)

type contender struct {
	name    string
	take    func(n int) []time.Duration
	perTurn int
	times   []time.Duration
}

func timed(act action) func(int) []time.Duration {
	return func(n int) (times []time.Duration) {
		for range n {
			began := time.Now()
			check(act())
			times = append(times, time.Since(began))
		}
		return times
	}
}

func (c *contender) percentile(p int) float64 {
	if len(c.times) == 0 {
		return 0
	}
	slices.Sort(c.times)
	return float64(c.times[len(c.times)*p/100]) / float64(time.Millisecond)
}

func measureLatency(s *stage, print printer) {
	bare, python, sudo := &contender{name: "Bare spawn"}, &contender{name: "Python guard"}, &contender{name: "sudo -n true"}
	bubblewrap := &contender{name: "bubblewrap"}
	bare.take = timed(process(program))
	if s.pythonsPort != "" {
		python.take = timed(s.json(s.pythonsPort))
	}
	if argv := []string{"sudo", "-n", "true"}; works(argv...) {
		sudo.take = timed(process(argv...))
	}
	if argv := []string{"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", program}; works(argv...) {
		bubblewrap.take = timed(process(argv...))
	}
	all := slices.DeleteFunc([]*contender{
		bare, {name: "Go SDK", take: timed(s.sdk())}, {name: "JSON protocol", take: timed(s.json(s.ourPort))}, python,
		{name: "Refusal, Go SDK", take: timed(s.refusal()), perTurn: max(1, loggedRefusals / *rounds)},
		{name: "genesisguard run", take: timed(process(*binary, "run", "--", program))}, {name: "Shim", take: s.shim()}, sudo, bubblewrap,
	}, func(c *contender) bool { return c.take == nil || !isNamed(c.name) })
	for _, c := range all {
		if c.perTurn == 0 {
			c.perTurn = turn
		}
		c.take(min(c.perTurn, 20))
	}
	for range *rounds {
		for _, c := range all {
			time.Sleep(settle) // what the last one left to do after its reply is not this one's cost
			c.times = append(c.times, c.take(c.perTurn)...)
		}
	}
	print("One command\tn\tmedian ms\tp99 ms\tp99/median\t× bare\t× Python\t× sudo")
	for _, c := range all {
		median := c.percentile(50)
		print("%s\t%d\t%.2f\t%.2f\t%s\t%s\t%s\t%s", c.name, len(c.times), median, c.percentile(99), ratio(c.percentile(99), median),
			ratio(median, bare.percentile(50)), ratio(median, python.percentile(50)), ratio(median, sudo.percentile(50)))
	}
}

// shim has a copy of this program, confined, time the shim for us.
func (s *stage) shim() func(int) []time.Duration {
	agent := exec.Command(*binary, "confine", "--", must(os.Executable()), "-inside")
	agent.Stderr = os.Stderr
	orders, answers := json.NewEncoder(must(agent.StdinPipe())), json.NewDecoder(must(agent.StdoutPipe()))
	check(agent.Start())
	s.started = append([]*exec.Cmd{agent}, s.started...)
	return func(n int) (times []time.Duration) {
		check(orders.Encode(n))
		check(answers.Decode(&times))
		return times
	}
}

func actAsAgent() {
	take, orders := timed(process("true")), json.NewDecoder(os.Stdin)
	for n := 0; orders.Decode(&n) == nil; {
		check(json.NewEncoder(os.Stdout).Encode(take(n)))
	}
}

// Bench measures a guard beside its rivals, in one interleaved run. docs/performance.md describes the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
)

var (
	binary = flag.String("binary", "", "the genesisguard to measure")
	mesh   = flag.String("mesh", "", "the genesis-mesh to compare it with")
	rounds = flag.Int("rounds", 40, "how many turns each contender gets")
	only   = flag.String("only", "latency,throughput,streaming", "what to measure")
	named  = flag.String("contenders", "", "time only the contenders whose names match this `pattern`, as for a profile")
	inside = flag.Bool("inside", false, "be the confined agent")
)

func main() {
	flag.Parse()
	if *inside {
		actAsAgent()
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	s := newStage()
	defer s.close()
	for _, part := range []struct {
		name    string
		measure func(*stage, printer)
	}{{"latency", measureLatency}, {"throughput", measureThroughput}, {"streaming", measureStreaming}} {
		if slices.Contains(strings.Split(*only, ","), part.name) {
			part.measure(s, func(format string, args ...any) { fmt.Fprintf(table, format+"\n", args...) })
			fmt.Fprintln(table)
		}
	}
}

type printer func(format string, args ...any)

// must panics, so that the deferred calls still stop the guards.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// ratio is "-" where the rival was not measured.
func ratio(ours, theirs float64) string {
	if theirs == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", ours/theirs)
}

func isNamed(contender string) bool { return regexp.MustCompile(*named).MatchString(contender) }

func works(argv ...string) bool { return exec.Command(argv[0], argv[1:]...).Run() == nil }

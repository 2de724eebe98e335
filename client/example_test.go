package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/genesisguard/genesisguard/client"
)

func Example() {
	defer startGuard()() // as `genesisguard init` and `start` would, with agent.env in the environment

	guard, err := client.Dial(client.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer guard.Close()
	result, err := guard.Run(context.Background(), client.Command{Argv: []string{"echo", "hello"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("exit %d under rule %s: %s", result.ExitCode, result.Record.Rule, result.Stdout)
	// Output: exit 0 under rule echo: hello
}

func ExampleClient_Run_streaming() {
	defer startGuard()()
	guard, err := client.Dial(client.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer guard.Close()

	_, err = guard.Run(context.Background(), client.Command{
		Argv: []string{"sort"}, Stdin: strings.NewReader("pear\napple\n"), Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// apple
	// pear
}

func ExampleClient_Run_refusedOrHeld() {
	defer startGuard()()
	guard, err := client.Dial(client.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer guard.Close()

	for _, argv := range [][]string{{"cat", "/etc/shadow"}, {"rm", "-r", "build"}} {
		_, err := guard.Run(context.Background(), client.Command{Argv: argv, Wait: 10 * time.Millisecond})
		if refusal, refused := errors.AsType[*client.RefusedError](err); refused {
			fmt.Println(argv, "is refused:", refusal.Reason)
		}
		if _, held := errors.AsType[*client.HeldError](err); held {
			fmt.Println(argv, "still waits for an admin")
		}
	}
	// Output:
	// [cat /etc/shadow] is refused: command_not_in_allowlist
	// [rm -r build] still waits for an admin
}

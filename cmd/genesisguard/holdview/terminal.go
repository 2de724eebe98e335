package holdview

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	pb "github.com/genesisguard/genesisguard/gen/go/genesisguard/v1"
)

const (
	enterScreen, leaveScreen = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
	home, clearLine          = "\x1b[H", "\x1b[2K"
	answerTimeout            = 10 * time.Second
)

// Run shows the pending holds on a terminal until the admin quits.
func Run(ctx context.Context, admin pb.AdminServiceClient, keyboard, screen *os.File) error {
	before, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(keyboard.Fd()), before) }()
	fmt.Fprint(screen, enterScreen)
	defer fmt.Fprint(screen, leaveScreen)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)

	changes, links, failed, keys := make(chan *pb.Hold), make(chan bool), make(chan error, 1), make(chan string)
	go func() {
		failed <- Follow(ctx, admin, 0,
			func(change *pb.WatchHoldsResponse) error { changes <- change.GetHold(); return nil },
			func(connected bool) { links <- connected })
	}()
	go readKeys(keyboard, keys)
	v := &view{admin: admin, now: time.Now}
	for {
		page := v.paint(screen)
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-resized:
		case connected := <-links:
			v.offline = !connected
		case hold := <-changes:
			promptly(ctx, func(ctx context.Context) { v.update(ctx, hold) })
		case key, open := <-keys:
			quit := !open
			promptly(ctx, func(ctx context.Context) { quit = quit || v.press(ctx, key, page) })
			if quit {
				return nil
			}
		}
	}
}

// promptly keeps a guard that hangs from hanging the terminal.
func promptly(ctx context.Context, act func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	act(ctx)
}

func (v *view) paint(screen *os.File) (page int) {
	width, height, err := term.GetSize(int(screen.Fd()))
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	lines, page := v.draw(width, height)
	fmt.Fprint(screen, home+clearLine+strings.Join(lines, "\r\n"+clearLine))
	return page
}

func readKeys(keyboard *os.File, keys chan<- string) {
	defer close(keys)
	buffer := make([]byte, 4096)
	for {
		n, err := keyboard.Read(buffer)
		if err != nil {
			return
		}
		keys <- string(buffer[:n])
	}
}

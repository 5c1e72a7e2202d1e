package control

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"valet/internal/config"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheKeyIsNotShownAndTheTerminalIsPutBack(t *testing.T) {
	for name, c := range map[string]struct {
		typed, key string
		err        error
	}{
		"Enter":    {typed: "hunter2\r", key: "hunter2"},
		"Ctrl-C":   {typed: "hunter2\x03", err: errInputEnded},
		"a signal": {err: context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			keyboard := must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
			defer keyboard.Close()
			if err := unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0); err != nil {
				t.Fatal(err)
			}
			number := must(unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN))
			terminal := must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0))
			defer terminal.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()

			var answers config.Answers
			ended := make(chan error)
			go func() {
				var err error
				answers, err = Interview(ctx, terminal, terminal)
				fmt.Fprint(terminal, "#")
				ended <- err
			}()
			screen := bufio.NewReader(keyboard)
			for _, answer := range []string{"\r", "\r", "\r", "\r", "http://127.0.0.1:1/v1\r", "small\r", c.typed} {
				must(screen.ReadString(']')) // Each question ends with its default.
				must(keyboard.WriteString(answer))
			}
			if c.typed == "" {
				cancel()
			}
			if err := <-ended; !errors.Is(err, c.err) || answers.Model.APIKey.Reveal() != c.key {
				t.Errorf("got %v and the key %q", err, answers.Model.APIKey.Reveal())
			}
			if shown := must(screen.ReadString('#')); strings.Contains(shown, "hunter2") {
				t.Errorf("the terminal showed %q", shown)
			}
			if must(unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)).Lflag&unix.ECHO == 0 {
				t.Error("echo was left off")
			}
		})
	}
}

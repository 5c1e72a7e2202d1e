package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"valet/demo/demotest"
)

// stream is output that a test reads as it comes.
type stream struct {
	mu    sync.Mutex
	text  string
	read  int
	grown chan struct{}
}

func newStream() *stream { return &stream{grown: make(chan struct{}, 1)} }

func (s *stream) Write(more []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text += string(more)
	select {
	case s.grown <- struct{}{}:
	default:
	}
	return len(more), nil
}

// await returns the next match of pattern, which begins after the one before.
func (s *stream) await(pattern string) (string, error) {
	wanted, deadline := regexp.MustCompile(pattern), time.After(30*time.Second)
	for {
		s.mu.Lock()
		unread := s.text[s.read:]
		s.mu.Unlock()
		if at := wanted.FindStringIndex(unread); at != nil {
			s.read += at[1]
			return unread[at[0]:at[1]], nil
		}
		select {
		case <-s.grown:
		case <-deadline:
			return "", fmt.Errorf("no %q in:\n%s", pattern, unread)
		}
	}
}

// process is a running `bot chat --jsonl`.
type process struct {
	*exec.Cmd
	in       io.WriteCloser
	out, log *stream
}

// start [NAME=value…] runs the bot, with variables that the script's other commands lack.
func startBot(ts *testscript.TestScript, _ bool, args []string) {
	p := &process{Cmd: exec.Command("bot", "chat", "--jsonl"), out: newStream(), log: newStream()}
	p.Dir, p.Env, p.Stdout, p.Stderr = ts.MkAbs("."), args, p.out, p.log
	for _, name := range []string{"HOME", "VALET_CONFIG", "TZ", "GORACE"} {
		p.Env = append(p.Env, name+"="+ts.Getenv(name))
	}
	var err error
	p.in, err = p.StdinPipe()
	ts.Check(err)
	ts.Check(p.Start())
	ts.Defer(func() {
		_ = p.Process.Kill() // It may have stopped.
		_ = p.Wait()
	})
	stageOf(ts).bot = p
	awaitLog(ts, false, []string{"is running"})
}

// stop [-crash] ends the bot.
func stopBot(ts *testscript.TestScript, _ bool, args []string) {
	p := stageOf(ts).bot
	if len(args) > 0 {
		ts.Check(p.Process.Kill())
		_ = p.Wait() // It reports the kill.
		return
	}
	ts.Check(p.in.Close())
	ts.Check(p.Wait())
}

// hangup sends the bot SIGHUP.
func hangUp(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(stageOf(ts).bot.Process.Signal(syscall.SIGHUP))
}

// logged PATTERN waits for a line of the bot's log, and prints it with the unread lines before it.
func awaitLog(ts *testscript.TestScript, _ bool, args []string) {
	lines, err := stageOf(ts).bot.log.await(`(?s:.*?)` + args[0] + `.*\n`)
	ts.Check(err)
	fmt.Fprint(ts.Stdout(), lines)
}

// say FROM TEXT [PATTERN] sends a message and waits for a reply that matches.
// The sender's name is $NAME, which may hold Go's escapes.
func say(ts *testscript.TestScript, _ bool, args []string) {
	fmt.Fprintln(ts.Stdout(), exchange(ts, args[0], args[1], args[2:]...))
}

func exchange(ts *testscript.TestScript, from, text string, patterns ...string) (reply string) {
	p := stageOf(ts).bot
	name, err := strconv.Unquote(`"` + ts.Getenv("NAME") + `"`)
	ts.Check(err)
	ts.Check(json.NewEncoder(p.in).Encode(map[string]string{"from": from, "text": text, "name": name}))
	for _, pattern := range patterns {
		line, err := p.out.await(`\{"to":"` + from + `".*(` + pattern + `).*\n`)
		ts.Check(err)
		var decoded struct{ Text string }
		ts.Check(json.Unmarshal([]byte(line), &decoded))
		reply += decoded.Text
	}
	return reply
}

func signInLink(ts *testscript.TestScript, person, server string) string {
	return regexp.MustCompile(`http://\S+code_challenge\S+`).FindString(exchange(ts, person, "/connect "+server, "code_challenge"))
}

// signin PERSON SERVER connects one of the sample server's people.
func signIn(ts *testscript.TestScript, _ bool, args []string) {
	response, err := demotest.Approve(signInLink(ts, args[0], args[1]), strings.ToLower(args[0]))
	ts.Check(err)
	exchange(ts, args[0], response, "Connected")
}

// abandon PERSON SERVER asks for a sign-in link and never opens it.
func abandon(ts *testscript.TestScript, _ bool, args []string) {
	signInLink(ts, args[0], args[1])
	exchange(ts, args[0], "/cancel", "Cancelled")
}

// sendcode FROM FILE [PATTERN] is say for the invitation's code in a file.
func sendCode(ts *testscript.TestScript, _ bool, args []string) {
	exchange(ts, args[0], regexp.MustCompile(`JOIN[-\w]+`).FindString(ts.ReadFile(args[1])), args[2:]...)
}

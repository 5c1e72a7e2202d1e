package control

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"valet/internal/config"
	"valet/internal/secret"
)

// question takes an answer that is not empty, and may ask nothing given the earlier ones.
type question struct {
	text string
	take func(a *config.Answers, answer string) error
	skip func(a config.Answers) bool
	hide bool // The answer is a secret.
}

func questions() []question {
	noModel := func(a config.Answers) bool { return a.Model.BaseURL == "" }
	return []question{
		{text: "What is the bot called? [Valet]", take: func(a *config.Answers, answer string) error {
			a.Name = answer
			return nil
		}},
		{text: "Which MCP servers? Addresses or presets. [" + strings.Join(config.DefaultServers(), ", ") + "]", take: func(a *config.Answers, answer string) (err error) {
			a.Servers, err = NewServers(strings.Fields(strings.ReplaceAll(answer, ",", " ")))
			return err
		}},
		{text: "Who may use it? Phone numbers, with commas between. [invite them later]", take: func(a *config.Answers, answer string) error {
			for person := range strings.SplitSeq(strings.Trim(answer, ", "), ",") {
				a.Allow = append(a.Allow, strings.TrimSpace(person))
			}
			return nil
		}},
		{text: "The bot's own number, to link WhatsApp by a code. [link by QR]", take: func(a *config.Answers, answer string) error {
			a.Phone = answer
			return nil
		}},
		{text: "The address of a model's API, for plain language. [none]", take: func(a *config.Answers, answer string) error {
			a.Model.BaseURL = answer
			return nil
		}},
		{text: "The model's name? [no model after all]", skip: noModel, take: func(a *config.Answers, answer string) error {
			a.Model.Name = answer
			return nil
		}},
		{text: "Its API key, or ${A_VARIABLE} that holds it. Typing is hidden. [none]", hide: true, skip: func(a config.Answers) bool { return a.Model.Name == "" },
			take: func(a *config.Answers, answer string) error {
				a.Model.APIKey = secret.New(answer)
				return nil
			}},
	}
}

// Interview asks a few questions, each until its answer is valid. An empty answer takes the default.
func Interview(ctx context.Context, in io.Reader, out io.Writer) (answers config.Answers, err error) {
	admin := respondent{in, out, bufio.NewScanner(in)}
	for _, q := range questions() {
		for q.skip == nil || !q.skip(answers) {
			answer, err := admin.ask(ctx, q)
			if err != nil {
				return answers, err
			} else if answer == "" {
				break
			}
			trial := answers
			if err = q.take(&trial, answer); err == nil {
				err = check(trial)
			}
			if err == nil {
				answers = trial
				break
			}
			fmt.Fprintf(out, "  %v\n", err)
		}
	}
	if answers.Model.Name == "" {
		answers.Model = config.Endpoint{}
	}
	return answers, nil
}

// check judges the answers so far, where a model's name may be yet to come.
func check(answers config.Answers) error {
	if answers.Model.BaseURL != "" {
		answers.Model.Name = cmp.Or(answers.Model.Name, "pending")
	}
	_, err := config.Starter(answers)
	return err
}

var errInputEnded = errors.New("the input ended, so nothing was written; --defaults or any answer's flag skips the questions")

// respondent is the terminal, or the pipe, that answers.
type respondent struct {
	io.Reader
	io.Writer
	lines *bufio.Scanner
}

func (r respondent) ask(ctx context.Context, q question) (string, error) {
	if file, ok := r.Reader.(*os.File); ok && q.hide && term.IsTerminal(int(file.Fd())) {
		// term.ReadPassword would leave echo off if ctx ended first.
		before, err := term.MakeRaw(int(file.Fd()))
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(int(file.Fd()), before) }() // It fails only once the terminal is gone.
		return await(ctx, func() (string, bool) {
			line, err := term.NewTerminal(r, "").ReadPassword(q.text + " ")
			return line, err == nil
		})
	}
	fmt.Fprint(r, q.text+" ")
	return await(ctx, func() (string, bool) {
		ok := r.lines.Scan()
		return r.lines.Text(), ok
	})
}

// await gives up when ctx ends, as on Ctrl-C, though the read itself cannot be stopped.
func await(ctx context.Context, read func() (line string, ok bool)) (string, error) {
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, ok := read(); ok {
			lines <- line
		}
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case line, ok := <-lines:
		if !ok {
			return "", errInputEnded
		}
		return strings.TrimSpace(line), nil
	}
}

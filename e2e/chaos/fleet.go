package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"valet/e2e/rig"
)

const (
	// patience is how long anything may take before it counts as never happening.
	patience = 2 * time.Minute
	// redeliverAfter is how long the network waits for an acknowledgement before it tries another replica.
	redeliverAfter = 3 * time.Second
)

// replicaFiles are one replica's configuration and log. They outlast its processes.
type replicaFiles struct {
	config string
	log    *os.File
}

// newReplicaFiles adds settings to those that every trial has. Replicas share only their key file.
func newReplicaFiles(dir string, number int, settings string) (f replicaFiles, err error) {
	name := filepath.Join(dir, fmt.Sprint("replica", number))
	f.config = name + ".yaml"
	settings = fmt.Sprintf(`data_dir: %q
key_file: %q
log: {level: debug}
refresh: {schedule: "@every 1s"}
limits: {messages_per_minute: 100000, sign_ins_per_hour: 1000}
%s
`, name, filepath.Join(dir, "key"), settings)
	if err := os.WriteFile(f.config, []byte(settings), 0o600); err != nil {
		return f, err
	}
	f.log, err = os.OpenFile(name+".log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	return f, err
}

// fleet is a deployment of `bot chat --jsonl` processes behind one bridge.
type fleet struct {
	rig.Bridge
	files    []replicaFiles
	replicas []atomic.Pointer[rig.Chat]
	finish   func()
	shunned  atomic.Pointer[rig.Chat] // The last that let a message time out. As a load balancer would, deliver tries it last.
}

// start runs all the replicas at once.
func (f *fleet) start(ctx context.Context, dir string, replicas int, settings string) (err error) {
	if f.finish, err = f.KeepOrder(); err != nil {
		return err
	}
	f.replicas = make([]atomic.Pointer[rig.Chat], replicas)
	for i := range replicas {
		files, err := newReplicaFiles(dir, i, settings)
		if err != nil {
			return err
		}
		f.files = append(f.files, files)
		if err := f.launch(i); err != nil {
			return err
		}
	}
	for i := 0; i < replicas && err == nil; i++ {
		err = f.ready(ctx, i)
	}
	return err
}

func (f *fleet) launch(i int) error {
	chat, err := f.Start(f.files[i].config, f.files[i].log)
	if err == nil {
		f.replicas[i].Store(chat)
	}
	return err
}

func (f *fleet) ready(ctx context.Context, i int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := f.replicas[i].Load().Ready(ctx); err != nil {
		return fmt.Errorf("replica %d is not taking messages: %w", i, err)
	}
	return nil
}

// kill fails if the replica has died of something else.
func (f *fleet) kill(i int) (disruption, error) {
	chat, from := f.replicas[i].Load(), time.Now()
	select {
	case <-chat.Exited():
		return disruption{}, errors.Join(fmt.Errorf("replica %d exited by itself", i), chat.Wait())
	default:
		chat.Kill()
		return disruption{Act: kill, From: from, To: time.Now()}, nil
	}
}

// deliver offers a message to one replica after another until one acknowledges it, and returns that one.
func (f *fleet) deliver(ctx context.Context, m rig.Message, first int) (replica, repeats int, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if f.replicas[first].Load() == f.shunned.Load() {
		first++
	}
	var last *rig.Chat
	for replica = first; ; replica++ {
		replica %= len(f.replicas)
		chat := f.replicas[replica].Load()
		if chat != last || !errors.Is(err, rig.ErrExited) {
			try, cancel := context.WithTimeout(ctx, redeliverAfter)
			last, err = chat, chat.Send(try, m)
			cancel()
			if err == nil {
				return replica, repeats, nil
			}
			if repeats++; errors.Is(err, context.DeadlineExceeded) {
				f.shunned.Store(chat)
			}
		}
		if !sleep(ctx, 20*time.Millisecond) {
			return 0, repeats, fmt.Errorf("no replica acknowledged %s's message %s: %w", m.From, m.ID, context.Cause(ctx))
		}
	}
}

func (f *fleet) close() {
	for i, files := range f.files {
		if chat := f.replicas[i].Load(); chat != nil {
			chat.Kill()
		}
		files.log.Close()
	}
	if f.finish != nil {
		f.finish()
	}
}

// sleep reports whether ctx outlasted it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// await polls until done.
func await(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !done() {
		if !sleep(ctx, 10*time.Millisecond) {
			return fmt.Errorf("waiting for %s: %w", what, context.Cause(ctx))
		}
	}
	return nil
}

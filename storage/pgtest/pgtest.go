// Package pgtest runs a real, throwaway PostgreSQL server on loopback.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Server is a running PostgreSQL. Its commits are synced to disk, as in production.
type Server struct {
	URL string // Of the superuser, who may create databases.

	bin, dir       string
	port, password string
	arguments      []string // The program in bin, and its arguments.
	owner          *syscall.Credential

	process *os.Process
	exited  chan struct{}
}

// Start makes a cluster in a temporary folder and returns once it takes connections.
func Start() (_ *Server, err error) {
	s := &Server{password: rand.Text()}
	if s.bin, err = findPrograms(); err != nil {
		return nil, err
	}
	if s.owner, err = unprivileged(); err != nil {
		return nil, err
	}
	return s.start(s.initialize)
}

// start gives the server a port and a folder, has prepare fill the folder and set the arguments, and launches it.
func (s *Server) start(prepare func() error) (_ *Server, err error) {
	if s.port, err = freePort(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "pgtest-"); err != nil {
		return nil, err
	}
	s.URL = s.urlOf("postgres")
	if err = prepare(); err == nil {
		err = s.launch()
	}
	if err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// NewDatabase creates an empty database and returns its URL.
func (s *Server) NewDatabase() (string, error) {
	name := "test_" + strings.ToLower(rand.Text())
	if err := s.execute("CREATE DATABASE " + name); err != nil {
		return "", err
	}
	return s.urlOf(name), nil
}

// Restart ends every connection, and returns once the same address serves the same data again.
func (s *Server) Restart() error {
	s.halt(syscall.SIGINT) // A fast shutdown.
	return s.launch()
}

// Stop ends the server and deletes its data.
func (s *Server) Stop() error {
	s.halt(syscall.SIGQUIT) // An immediate one: nothing needs saving.
	return os.RemoveAll(s.dir)
}

func (s *Server) urlOf(database string) string {
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%s/%s?sslmode=disable", s.password, s.port, database)
}

func (s *Server) command(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), arguments...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// writeFile makes a file in the server's folder, and gives both to the user that it runs as.
func (s *Server) writeFile(name, text string) error {
	file := filepath.Join(s.dir, name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil || s.owner == nil {
		return err
	}
	uid, gid := int(s.owner.Uid), int(s.owner.Gid)
	return errors.Join(os.Chown(s.dir, uid, gid), os.Chown(file, uid, gid))
}

func (s *Server) initialize() error {
	s.arguments = []string{
		"postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port,
		"-c", "unix_socket_directories=", "-c", "max_connections=400",
	}
	if err := s.writeFile("password", s.password); err != nil {
		return err
	}
	options := []string{
		"--pgdata=data", "--username=postgres", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--no-locale", "--no-sync",
	}
	// Real servers do not order text by its bytes. ICU needs no locale on the machine, but PostgreSQL 15.
	if help, _ := s.command("initdb", "--help").Output(); strings.Contains(string(help), "--icu-locale") {
		options = append(options, "--locale-provider=icu", "--icu-locale=en-u-ka-shifted") // Skips punctuation.
	}
	output, err := s.command("initdb", options...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (s *Server) launch() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(s.arguments[0], s.arguments[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // The log says more than the exit status.
		close(exited)
	}()

	for deadline := time.Now().Add(time.Minute); ; {
		err := s.execute("SELECT 1")
		if err == nil {
			return nil
		}
		select {
		case <-time.After(25 * time.Millisecond):
			if time.Now().Before(deadline) {
				continue
			}
		case <-exited:
		}
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s did not start: %w\n%s", s.arguments[0], err, output)
	}
}

func (s *Server) halt(signal os.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal) // Fails only if it has ended already.
		<-s.exited
	}
}

func (s *Server) execute(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, statement).Close()
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

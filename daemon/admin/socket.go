package admin

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Socket is the path at which a running bot answers its admin. Each replica has its own,
// in a folder of the data directory that only the owner can enter.
type Socket string

func socketFolder(dataDir string) string { return filepath.Join(dataDir, "admin") }

// hostPrefix starts the names of this machine's sockets. Over a network disk, another's look dead.
func hostPrefix() string {
	host, _ := os.Hostname() // Nameless machines share a prefix.
	sum := sha256.Sum256([]byte(host))
	return fmt.Sprintf("%x-", sum[:4])
}

// Listen opens a new socket, and clears away those that a crash left.
func Listen(ctx context.Context, dataDir string) (net.Listener, error) {
	folder := socketFolder(dataDir)
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700)); err != nil {
		return nil, err
	}
	_, dead, err := survey(ctx, dataDir)
	if err != nil {
		return nil, err
	}
	for _, socket := range dead {
		if strings.HasPrefix(filepath.Base(string(socket)), hostPrefix()) {
			_ = os.Remove(string(socket)) // Another replica may have been quicker.
		}
	}

	// It gets its real name once it listens, or a replica that starts just now would take it for dead.
	draft := filepath.Join(folder, hostPrefix()+rand.Text()[:8])
	listener, err := viaShortPath(draft, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := errors.Join(os.Chmod(draft, 0o600), os.Rename(draft, draft+".sock")); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return tidyListener{listener, draft + ".sock"}, nil
}

type tidyListener struct {
	net.Listener
	path string
}

func (l tidyListener) Close() error {
	_ = os.Remove(l.path) // Otherwise the next start does.
	return l.Listener.Close()
}

// Sockets finds the bots that are running on a data directory.
func Sockets(ctx context.Context, dataDir string) ([]Socket, error) {
	live, _, err := survey(ctx, dataDir)
	if errors.Is(err, fs.ErrPermission) {
		err = fmt.Errorf("%w; run this as the user who runs the bot", err)
	}
	return live, err
}

func survey(ctx context.Context, dataDir string) (live, dead []Socket, err error) {
	entries, err := os.ReadDir(socketFolder(dataDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".sock" {
			continue
		}
		socket := Socket(filepath.Join(socketFolder(dataDir), entry.Name()))
		switch conn, err := socket.dial(ctx, "", ""); {
		case err == nil:
			live = append(live, socket)
			_ = conn.Close()
		case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, fs.ErrNotExist):
			dead = append(dead, socket)
		default:
			return nil, nil, err
		}
	}
	return live, dead, nil
}

func (s Socket) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return viaShortPath(string(s), func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
}

// maxSocketPath fits the address of a socket on Linux, macOS and the BSDs.
const maxSocketPath = 103

// viaShortPath reaches a socket whose path is too long through a passing link to its folder.
func viaShortPath[T any](path string, use func(path string) (T, error)) (none T, err error) {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	private, err := os.MkdirTemp("/tmp", "valet-") // TMPDIR may be long too.
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(private)
	link := filepath.Join(private, "admin")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}

func (s Socket) post(ctx context.Context, operation string, arguments Request) ([]byte, error) {
	body, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://bot/"+operation, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := (&http.Transport{DialContext: s.dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the running bot did not answer: %w", err)
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(strings.TrimSpace(string(body)))
	}
	return body, err
}

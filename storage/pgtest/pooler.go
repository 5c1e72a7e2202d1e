package pgtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// poolerSettings leaves all else at PgBouncer's defaults. Its pool has room for three replicas.
const poolerSettings = `[databases]
* = host=127.0.0.1 port=%s

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = session
default_pool_size = 66
server_login_retry = 1
`

// StartPooler runs PgBouncer in session mode before the server. What it returns is used, and stopped, like a server.
func (s *Server) StartPooler() (*Server, error) {
	program, err := exec.LookPath("/usr/sbin/pgbouncer") // Debian's, which is not on every user's PATH.
	if err != nil {
		if program, err = exec.LookPath("pgbouncer"); err != nil {
			return nil, fmt.Errorf("run `make setup`: %w", err)
		}
	}
	pooler := &Server{bin: filepath.Dir(program), password: s.password, owner: s.owner}
	return pooler.start(func() error {
		pooler.arguments = []string{"pgbouncer", "settings"}
		if err := pooler.writeFile("users", fmt.Sprintf("%q %q\n", "postgres", s.password)); err != nil {
			return err
		}
		return pooler.writeFile("settings", fmt.Sprintf(poolerSettings, s.port, pooler.port))
	})
}

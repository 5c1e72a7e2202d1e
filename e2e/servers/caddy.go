//go:build integration

package servers

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// caddyOptions make up for the missing internet. They give Caddy its own certificate authority,
// which no trust store learns of, and one port on loopback in place of 443 and 80.
const caddyOptions = `{
	admin off
	persist_config off
	local_certs
	skip_install_trust
	auto_https disable_redirects
	default_bind 127.0.0.1
	https_port %s
	servers {
		protocols h1 h2
	}
}
`

// Caddy serves the sites of a Caddyfile over HTTPS at address, from a working directory. It returns once
// it has a certificate for each of hosts. The function that it returns reads its log.
func Caddy(t testing.TB, address, dir, sites string, hosts ...string) (logged func() string) {
	t.Helper()
	home := t.TempDir()
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		t.Fatal(err)
	}
	logged = func() string {
		written, _ := os.ReadFile(log.Name()) // We have just made it.
		return string(written)
	}
	_, port, _ := net.SplitHostPort(address)
	program := filepath.Join(Dir(), "../../.tools/caddy/bin/caddy")
	caddy := exec.CommandContext(t.Context(), program, "run", "--adapter", "caddyfile", "--config", "-")
	caddy.Stdin = strings.NewReader(fmt.Sprintf(caddyOptions, port) + sites)
	caddy.Dir, caddy.Env, caddy.Stderr = dir, []string{"HOME=" + home}, log
	if err := caddy.Start(); err != nil {
		t.Fatalf("%v: run `make setup`", err)
	}
	t.Cleanup(func() {
		_ = caddy.Wait() // Reports the kill at the end of the test.
		log.Close()
	})

	deadline := time.Now().Add(startTimeout)
	for _, host := range hosts {
		for !hasCertificate(address, host) {
			if time.Now().After(deadline) {
				t.Fatalf("Caddy does not serve %s:\n%s", host, logged())
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
	return logged
}

func hasCertificate(address, host string) bool {
	connection, err := tls.Dial("tcp", address, &tls.Config{ServerName: host, InsecureSkipVerify: true})
	if err == nil {
		connection.Close()
	}
	return err == nil
}

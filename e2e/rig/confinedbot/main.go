// Command confinedbot is `bot serve` for tests. Its WhatsApp connections go to a whatsapptest server,
// every other one must go to loopback, and it stops when its standard input closes.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"syscall"

	"valet/channel/whatsapp/whatsapptest"
	"valet/daemon"
	"valet/internal/config"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "confinedbot:", err)
		os.Exit(1)
	}
}

func run() error {
	configFile := flag.String("config", "", "the configuration file")
	whatsapp := flag.String("whatsapp", "", "the address of a whatsapptest server")
	flag.Func("die-before", `SIGKILL itself before the "store" or the "ack" of the first WhatsApp message`, dieAt)
	flag.Parse()
	settings, err := config.Load(*configFile)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // However it ends, the test has gone.
		stop()
	}()
	return daemon.Run(ctx, settings, daemon.Options{
		Version: "confined", Out: os.Stdout, Log: os.Stderr,
		Dial: dialLoopback, WhatsAppHTTP: whatsapptest.Confine(*whatsapp),
	})
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return nil, fmt.Errorf("%q is not a loopback address", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestForgetLeavesNoTraceOfAWhatsAppNumber(t *testing.T) {
	t.Parallel()
	network := startWhatsApp(t)
	handset := phone{t, network.AddPerson("Alice", aliceNumber)}
	in := install(t, "whatsapp: {phone: '"+botNumber+"'}\naccess: {allow: '"+aliceNumber+"'}")
	daemon := in.serve(network.Address())
	code, err := daemon.PairingCode(patient(t))
	check(t, err)
	check(t, network.EnterCode(patient(t), code))
	check(t, network.WaitOnline(patient(t)))

	alice := meet(t, handset)
	alice.ask("/forget", "Forget you?")
	alice.ask("yes", "I have deleted")
	eventually(t, "Alice to be gone", func() bool { return !strings.Contains(in.command("users", "list", "--json"), "@lid") })
	check(t, daemon.Stop())
	files, err := filepath.Glob(filepath.Join(in.dir, "data", "*.db*"))
	check(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		check(t, err)
		if bytes.Contains(content, []byte(aliceNumber[1:])) || bytes.Contains(content, []byte(handset.Address())) {
			t.Errorf("%s still names her", filepath.Base(file))
		}
	}

	in.serve(network.Address())
	alice.ask("/every", "You have no schedules")
	if network.AskedAgain() == 0 {
		t.Error("her Signal session was kept")
	}
}

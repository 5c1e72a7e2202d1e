package e2e

import (
	"strings"
	"testing"
	"time"

	"valet/demo/demotest"
)

func TestAWriteThatIsUnderWayAtARemovalReachesTheAudit(t *testing.T) {
	t.Parallel()
	crm, gate := demotest.Start(t), demotest.NewGate()
	in := install(t, asRay(crm.URL())+"access: {allow: 'console:alice'}")
	alice := meet(t, bridge{t, startConsole(t, in.log, "chat", "--jsonl", "--config", in.config)})
	alice.signIn(crm, "alice", "Connected")
	alice.ask("/call add_note investor=Kestrel note=Last", "yes or no")
	crm.Inject("add_note", 1, gate.After())
	alice.Say("yes")
	<-gate.Reached()

	go func() { // The answer comes once the removal has got as far as revoking.
		defer gate.Release()
		for ctx := patient(t); len(crm.Ledger().Revocations) == 0 && ctx.Err() == nil; {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(100 * time.Millisecond)
	}()
	in.command("users", "remove", "console:alice")
	if audit := in.command("audit", "--user", "console:alice"); strings.Count(audit, "add_note") != 1 {
		t.Errorf("the audit is:\n%s", audit)
	}
}

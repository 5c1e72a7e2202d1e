//go:build integration

package e2e

import (
	"testing"

	"valet/channel/telegram/telegramtest"
	"valet/demo/demotest"
)

// telegram-test-api has no files, so no photo is sent.
func TestTelegramEmulatorSignsInAndRelays(t *testing.T) {
	t.Parallel()
	crm, emulator := demotest.Start(t), telegramtest.StartEmulator(t)
	alice := emulator.Person(1001, "Alice")
	serveTelegram(t, asRay(crm.URL()), emulator.URL, alice)
	signInAndRelay(t, seat{talker: alice, tapYes: pressYes(t, alice.Press)}, crm)
}

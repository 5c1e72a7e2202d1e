package conversation

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"valet/demo"
)

// replica starts a second bot on the same database, servers and clock. What it says is recorded apart.
func (w *world) replica() *world {
	other := &world{t: w.t, storage: w.storage, elapsed: w.elapsed}
	other.settings.Store(w.settings.Load())
	other.start()
	w.t.Cleanup(other.halt)
	return other
}

func TestTwoReplicasRemindAndWatchExactlyOnce(t *testing.T) {
	if os.Getenv("VALET_TEST_POSTGRES") == "" {
		t.Skip("replicas need PostgreSQL")
	}
	const users, rounds = 6, 5
	w := newWorld(t, "")
	var round, looks atomic.Int32
	w.ray.SetTool(demo.Tool{Name: "list_cards", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		looks.Add(1)
		return cards(fmt.Sprintf("c%[1]d Card%[1]d", round.Load())), nil
	}})
	for i := range users {
		script := []string{"! connect USER", "USER> /zone UTC", "USER> /watch /call list_cards", "USER> /remind every 15 minutes Drink"}
		for r := 1; r <= rounds; r++ {
			script = append(script, fmt.Sprintf("USER> /remind in %d minutes Stretch%d", 15*r, r))
		}
		play(w, strings.ReplaceAll(strings.Join(script, "\n"), "USER", fmt.Sprint("user", i)))
	}
	other := w.replica()

	for r := 1; r <= rounds; r++ {
		before, otherBefore := len(w.replies()), len(other.replies())
		round.Store(int32(r))
		w.elapsed.Add(int64(15 * time.Minute))
		var sweeps sync.WaitGroup
		for _, each := range []*world{w, other, w, other, w}[r%2:] { // Each in turn starts first.
			sweeps.Go(each.sweep)
		}
		sweeps.Wait()
		w.await("what is due", w.settled)

		heard := map[string]string{}
		for _, reply := range append(w.replies()[before:], other.replies()[otherBefore:]...) {
			heard[reply.to] += reply.Text.String()
		}
		for i := range users {
			said := heard[fmt.Sprint("user", i)]
			for _, once := range []string{"Drink", fmt.Sprint("Stretch", r), fmt.Sprint("Card", r), "Stretch", "Card"} {
				if strings.Count(said, once) != 1 {
					t.Errorf("round %d: user%d did not hear of %s once:\n%s", r, i, once, said)
				}
			}
		}
	}
	if want := int32(users * (rounds + 1)); looks.Load() != want {
		t.Errorf("%d looks, want %d", looks.Load(), want)
	}
}

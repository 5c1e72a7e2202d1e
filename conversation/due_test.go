package conversation

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"valet/conversation/schedule"
	"valet/demo"
	"valet/demo/demotest"
)

func dailyDigest(user string) string {
	return fmt.Sprintf("! connect %[1]s\n%[1]s> /every zone UTC\n%[1]s> /every day 10:00 /call digest\n", user)
}

func TestSchedulesThatAreDueTogetherTakeTurns(t *testing.T) {
	const users = 6
	w := newWorld(t, "limits: {calls_in_flight: 4}\n")
	var started atomic.Int32
	release := make(chan struct{})
	w.ray.SetTool(demo.Tool{Name: "digest", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		started.Add(1)
		<-release
		return demo.Text("Your digest"), nil
	}})
	for i := range users {
		play(w, dailyDigest(fmt.Sprint("user", i)))
	}
	queued := func() int {
		n, _ := w.db.Read(t.Context()).CountItems(schedule.Item, time.Time{}, "")
		return n
	}

	w.elapsed.Add(int64(time.Hour))
	w.sweep()
	w.sweep()
	if queued() != 2 {
		t.Errorf("%d schedules run at once, want half of the calls in flight", queued())
	}
	w.await("the first two", func() bool { return started.Load() == 2 })
	w.elapsed.Add(int64(schedule.Slow))
	w.sweep()
	w.await("two more, beside those that hang", func() bool { return started.Load() == 4 })

	close(release)
	w.await("the rest, with no further sweep", func() bool { return strings.Count(fmt.Sprint(w.replies()), "Your digest") == users })
}

func TestAScheduleThatFindsNoRoomIsPutOff(t *testing.T) {
	w := newWorld(t, "")
	w.ray.SetTool(demo.Tool{Name: "digest", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		return demo.Text("Your digest"), nil
	}})
	play(w, dailyDigest("alice"))
	w.ray.Inject("digest", 1, demotest.Fault{Name: "busy", Serve: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "300")
		w.WriteHeader(http.StatusTooManyRequests)
	}})
	before := len(w.replies())

	play(w, "! stay 1h\n! restart\n! stay 4m\n")
	if said := w.replies()[before:]; len(said) > 0 {
		t.Errorf("before the time that the server named: %v", said)
	}
	play(w, "! stay 1m\n! stay 1h\n")
	if said := w.replies()[before:]; len(said) != 1 || !strings.Contains(said[0].Text.String(), "Your digest") {
		t.Errorf("afterwards: %v", said)
	}
}

func TestWatchesHoldUpNeitherAReminderNorASchedule(t *testing.T) {
	w := newWorld(t, "limits: {calls_in_flight: 2}\n")
	var hang atomic.Bool
	release := make(chan struct{})
	defer close(release)
	w.ray.SetTool(demo.Tool{Name: "digest", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		return demo.Text("Your digest"), nil
	}})
	w.ray.SetTool(demo.Tool{Name: "slow", ReadOnly: true, Run: func(*demo.Call) (demo.Result, error) {
		if hang.Load() {
			<-release
		}
		return demo.Text("Quiet"), nil
	}})
	for i := range 3 {
		play(w, fmt.Sprintf("! connect user%[1]d\nuser%[1]d> /watch /call slow\n", i))
	}
	play(w, dailyDigest("alice")+"bob> /remind in 2 hours stretch\n")
	hang.Store(true)
	heard := func(words string) func() bool {
		before := len(w.replies())
		return func() bool { return strings.Contains(fmt.Sprint(w.replies()[before:]), words) }
	}

	digest := heard("Your digest")
	w.elapsed.Add(int64(2*time.Hour - time.Second))
	w.sweep()
	w.await("the schedule, which fell due after the watches", digest)
	reminder := heard("stretch")
	w.elapsed.Add(int64(time.Second))
	w.sweep()
	w.await("the reminder, with no room left", reminder)
}

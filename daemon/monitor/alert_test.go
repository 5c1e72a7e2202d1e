package monitor_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"valet/daemon/monitor"
	"valet/internal/health"
	"valet/internal/safehttp"
)

// hook stands in for the network. It answers with its statuses in turn, then with 200.
type hook struct {
	health.Tracker
	alerter *monitor.Alerter
	log     bytes.Buffer

	mu       sync.Mutex
	statuses []int
	failure  error
	bodies   []string
}

func newHook(t *testing.T, yaml string) *hook {
	h := &hook{}
	client := func(string) *http.Client { return &http.Client{Transport: h} }
	h.alerter = monitor.NewAlerter(parse(t, yaml), client, slog.New(slog.NewTextHandler(&h.log, nil)))
	h.OnProblem = h.alerter.Notify
	return h
}

func (h *hook) RoundTrip(r *http.Request) (*http.Response, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	body, err := io.ReadAll(r.Body)
	h.bodies = append(h.bodies, string(body))
	if err = errors.Join(err, h.failure); err != nil {
		return nil, err
	}
	status := http.StatusOK
	if len(h.statuses) > 0 {
		status, h.statuses = h.statuses[0], h.statuses[1:]
	}
	return &http.Response{StatusCode: status, Body: http.NoBody}, nil
}

// posts lets an hour pass, and counts the requests so far.
func (h *hook) posts() int {
	time.Sleep(time.Hour)
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.bodies)
}

const alerting = "alert_url: https://private-host.example/private-path?key=private-key"

func TestOneAlertForEachProblem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHook(t, alerting)
		h.Set("model", health.Problem{Code: "minor"}, "")
		for range 3 {
			h.Clear("whatsapp")
			h.Set("whatsapp", loggedOut, "<!channel>")
		}
		if n := h.posts(); n != 1 {
			t.Fatalf("%d posts for a problem that came and went", n)
		}
		want := `{"text":"Valet: WhatsApp has unlinked the bot. Link it again.","bot":"Valet","code":"whatsapp_logged_out",`
		if !strings.HasPrefix(h.bodies[0], want) {
			t.Errorf("the body is %s", h.bodies[0])
		}
		h.Set("whatsapp", loggedOut, "")
		if n := h.posts(); n != 1 {
			t.Errorf("%d posts for a problem that lasts", n)
		}
		h.Clear("whatsapp")
		h.Set("whatsapp", loggedOut, "")
		if n := h.posts(); n != 2 {
			t.Errorf("%d posts after it came back much later", n)
		}
	})
}

func TestRetriesAndWhatTheyLog(t *testing.T) {
	for name, c := range map[string]struct {
		yaml     string
		statuses []int
		failure  error
		posts    int
		logged   string
	}{
		"no alert_url": {},
		"busy":         {yaml: alerting, statuses: []int{503, 429}, posts: 3},
		"refused":      {yaml: alerting, statuses: []int{404}, posts: 1, logged: "HTTP 404"},
		"moved":        {yaml: alerting, statuses: []int{301}, posts: 1, logged: "HTTP 301"},
		"unreachable":  {yaml: alerting, failure: errors.New("lookup private-host.example: no such host"), posts: 4, logged: "no such host"},
		"forbidden":    {yaml: alerting, failure: fmt.Errorf("%w: private-host.example", safehttp.ErrForbidden), posts: 1, logged: "not allowed"},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := newHook(t, c.yaml)
			h.statuses, h.failure = c.statuses, c.failure
			h.Set("whatsapp", loggedOut, "")
			posts := h.posts()
			if err := h.alerter.Close(); err != nil {
				t.Fatal(err)
			}
			log := h.log.String()
			if posts != c.posts || !strings.Contains(log, c.logged) || c.logged == "" && log != "" || strings.Contains(log, "private-") {
				t.Errorf("%s: %d posts, and the log says %q", name, posts, log)
			}
		})
	}
}

func TestCloseSendsWhatHasBegunAndNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, began := newHook(t, alerting), time.Now()
		h.statuses = []int{503}
		h.Set("whatsapp", loggedOut, "")
		if err := h.alerter.Close(); err != nil || time.Since(began) > 0 {
			t.Errorf("Close took %v: %v", time.Since(began), err)
		}
		h.Set("database", health.Problem{Code: "disk_full", Alert: true}, "")
		if n := h.posts(); n != 1 {
			t.Errorf("%d posts", n)
		}
	})
}

package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/safehttp"
)

const (
	alertTimeout = 10 * time.Second
	alertTries   = 4
	firstPause   = 5 * time.Second // It grows fourfold.

	// quietPeriod makes one alert of a problem that comes and goes, as a nearly full disk does.
	quietPeriod = 15 * time.Minute
)

// Alerter posts to alert_url when a problem that needs an admin begins.
type Alerter struct {
	config func() *config.Config
	http   func(adminURL string) *http.Client
	log    *slog.Logger

	mu      sync.Mutex
	alerted map[string]time.Time // By component and code. Nil once closed.
	closing chan struct{}
	posts   sync.WaitGroup
}

// NewAlerter returns an Alerter that costs nothing until there is a problem.
func NewAlerter(settings func() *config.Config, client func(adminURL string) *http.Client, log *slog.Logger) *Alerter {
	return &Alerter{
		config: settings, http: client, log: log, alerted: map[string]time.Time{}, closing: make(chan struct{}),
	}
}

// alert is the body of the POST. Chat services show Text, so it holds no words from outside.
type alert struct {
	Text string `json:"text"`
	Bot  string `json:"bot"`
	health.Report
}

// Notify suits health.Tracker's OnProblem: it does not block.
func (a *Alerter) Notify(report health.Report) {
	settings := a.config()
	if !report.Alert || settings.AlertURL.IsZero() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	key := report.Component + " " + report.Code
	if a.alerted == nil || time.Since(a.alerted[key]) < quietPeriod {
		return
	}
	a.alerted[key] = time.Now()
	a.posts.Go(func() {
		text := settings.Name + ": " + report.Summary + " " + report.Advice
		if err := a.deliver(settings.AlertURL.Reveal(), alert{text, settings.Name, report}); err != nil {
			a.log.Error("could not post to alert_url", "problem", report.Code, "error", err)
		}
	})
}

// Close waits for the requests that are under way, and starts no others.
func (a *Alerter) Close() error {
	a.mu.Lock()
	a.alerted = nil
	a.mu.Unlock()
	close(a.closing)
	a.posts.Wait()
	return nil
}

func (a *Alerter) deliver(address string, message alert) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	for try, pause := 1, firstPause; ; try, pause = try+1, 4*pause {
		retry, err := a.post(address, body)
		if !retry || try == alertTries {
			return err
		}
		select {
		case <-time.After(pause):
		case <-a.closing:
			return err
		}
	}
}

// post makes one request. Its errors hold no part of the address, any of which may be the secret.
func (a *Alerter) post(address string, body []byte) (retry bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), alertTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return false, errors.New("it is not a web address")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := a.http(address).Do(request)
	if err != nil {
		cause := strings.ReplaceAll(safehttp.WithoutAddress(err).Error(), request.URL.Hostname(), "[host]")
		return !errors.Is(err, safehttp.ErrForbidden), errors.New(cause)
	}
	defer response.Body.Close()
	if status := response.StatusCode; status >= http.StatusMultipleChoices {
		retry = status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
		return retry, fmt.Errorf("HTTP %d", status)
	}
	return false, nil
}

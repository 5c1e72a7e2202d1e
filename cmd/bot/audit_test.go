package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"valet/daemon/admin"
	"valet/storage"
	"valet/storage/storagetest"
)

func TestTimesAreReadAsTyped(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // Its clocks change at midnight.
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2024, 7, 10, 12, 0, 0, 0, zone)
	for typed, want := range map[string]string{
		"2024-07-01":                "2024-07-02T04:00:00Z",
		" 2024/7/1 ":                "2024-07-02T04:00:00Z",
		"2024-09-07":                "2024-09-08T04:00:00Z",
		"2024-04-06":                "2024-04-07T04:00:00Z",
		"2024-07-01 9:30":           "2024-07-01T13:30:00Z",
		"2024-07-01t09:30:15.5z":    "2024-07-01T09:30:15.5Z",
		"2024-07-01T09:30:00+02:00": "2024-07-01T07:30:00Z",
		"2024-07-01 09:30 -0100":    "2024-07-01T10:30:00Z",
		"2024-07-01 09:30 UTC":      "2024-07-01T09:30:00Z",
		"7d":                        "2024-07-03T16:00:00Z",
		"24h ago":                   "2024-07-09T16:00:00Z",
		"01/07/2024":                "ambiguous",
		"1.7.24":                    "ambiguous",
		"2024-04-06 23:30":          "skip or repeat",
		"2024-09-08 00:30":          "skip or repeat",
		"2024-02-30":                "no such date",
		"2024-07-01 09:30 CST":      "no such date",
		"0001-01-01T00:00:00Z":      "no such date",
		"7":                         "no such date",
		"-7d":                       "no such date",
	} {
		until, err := parseTime(typed, now, 1)
		got := until.UTC().Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}

func TestNoCellRunsAsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+4477": "'+4477", "-2": "'-2", "  @A1": "'  @A1", "＝1": "'＝1",
		"\t=1": `\u0009=1`, "a\n=1": `a\u000a=1`, `a;=1;"+2`: `a;'=1;'"+2`,
		"whatsapp:+4477": "whatsapp:+4477", "Zoë-Ann": "Zoë-Ann",
	} {
		if got := textCell(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

// export runs `bot audit --csv` on a stopped bot with so many entries.
func export(ctx context.Context, t *testing.T, entries int, out io.Writer) error {
	options := storagetest.Options(t)
	db := storagetest.OpenWith(t, options)
	user := storagetest.AddUser(t, db, "console:a")
	storagetest.Write(t, db, func(tx *storage.Tx) (err error) {
		for i := range entries {
			err = errors.Join(err, tx.AddAudit(storage.AuditEntry{User: user, At: time.Now(), Tool: fmt.Sprint("=", i)}))
		}
		return err
	})
	file := filepath.Join(t.TempDir(), "config.yaml")
	settings := fmt.Appendf(nil, "data_dir: %q\nwhatsapp: {enabled: false}\n", options.DataDir)
	if !options.URL.IsZero() {
		settings = fmt.Appendf(settings, "database: %q", options.URL.Reveal())
	}
	root := new(app).root()
	root.SetOut(out)
	root.SetArgs([]string{"--config", file, "audit", "--csv"})
	if err := errors.Join(db.Close(), os.WriteFile(file, settings, 0o600)); err != nil {
		t.Fatal(err)
	}
	return root.ExecuteContext(ctx)
}

// stopping is output whose reader sends a signal as soon as anything comes.
type stopping struct {
	lines  int
	signal func()
}

func (s *stopping) Write(p []byte) (int, error) {
	s.signal()
	s.lines += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func TestASignalEndsAnExportAfterItsPage(t *testing.T) {
	ctx, signal := context.WithCancel(t.Context()) // As main does on SIGTERM.
	out := &stopping{signal: signal}
	if err := export(ctx, t, admin.MaxPage+1, out); !errors.Is(err, context.Canceled) || out.lines != 1+admin.MaxPage {
		t.Errorf("%d lines, and then %v", out.lines, err)
	}
}

func TestAnExportHoldsEveryPageOnce(t *testing.T) {
	const entries = 2*admin.MaxPage + 1
	var out bytes.Buffer
	if err := export(t.Context(), t, entries, &out); err != nil {
		t.Fatal(err)
	}

	rows, err := csv.NewReader(&out).ReadAll()
	if err != nil || len(rows) != 1+entries {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, row := range rows[1:] {
		if want := fmt.Sprint("'=", entries-1-i); row[6] != want {
			t.Fatalf("row %d is %q, want the tool %s", i, row, want)
		}
	}
}

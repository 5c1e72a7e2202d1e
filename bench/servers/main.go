// Command servers is the benchmark's MCP server, issuer and scripted model, on one loopback port.
// It prints its addresses, and stops when its standard input closes.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"valet/bench/wire"
	"valet/conversation/assistant/modeltest"
	"valet/demo"
)

func main() {
	tools := flag.Int("tools", 0, "the size of a made-up catalog, in place of the CRM's")
	rest := flag.Int("rest", 0, "be like a REST API whose records have this many links")
	fields := flag.Int("fields", 0, "add a tool with this many required arguments")
	lifetime := flag.Duration("lifetime", time.Hour, "the life of an access token")
	latency := flag.Duration("latency", 0, "how long a report takes")
	distance := flag.Duration("distance", 0, "how long every request to the MCP server and issuer takes")
	flag.Parse()

	var routes http.ServeMux
	host := httptest.NewServer(&routes)
	s := &servers{
		crm:   demo.New(demo.Options{Origin: host.URL, TokenLifetime: *lifetime}),
		model: &modeltest.Model{Unrecorded: true},
	}
	s.model.Otherwise = s.think
	s.crm.SetTool(report(*latency))
	if *tools > 0 {
		replaceCatalog(s.crm, *tools)
	}
	if *rest > 0 {
		wrapREST(s.crm, *rest)
	}
	if *fields > 0 {
		s.crm.SetTool(survey(*fields))
	}
	if s.distant.next, s.distant.delay = s.crm, *distance; *distance > 0 {
		routes.Handle("/", &s.distant)
	} else {
		routes.Handle("/", s.crm)
	}
	routes.HandleFunc("/drop-sessions", func(http.ResponseWriter, *http.Request) { s.crm.DropSessions() })
	routes.Handle("/v1/", s.model)
	routes.HandleFunc("/ledger", s.serveLedger)

	if err := json.NewEncoder(os.Stdout).Encode(wire.Addresses{
		MCP: s.crm.URL(), Model: host.URL + "/v1", Ledger: host.URL + "/ledger", DropSessions: host.URL + "/drop-sessions",
		Settings: s.crm.Settings(), Token: s.crm.Token("guest"),
	}); err != nil {
		log.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // However it ends, the benchmark has gone.
}

type servers struct {
	crm        *demo.Server
	model      *modeltest.Model
	distant    distant
	modelBytes atomic.Int64
}

func (s *servers) serveLedger(w http.ResponseWriter, r *http.Request) {
	since, err := strconv.Atoi(r.FormValue("since"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	seen := s.crm.Ledger()
	ledger := wire.Ledger{
		Complaints: slices.Concat(seen.Complaints, s.model.Complaints()), ModelBytes: s.modelBytes.Load(),
		Refreshes: len(seen.Refreshes), Reused: len(seen.RotatedTokensReused), RoundTrips: s.distant.takeRoundTrips(),
	}
	for _, call := range seen.Calls {
		if call.Tool == wire.Report {
			ledger.Reports++
		}
	}
	people := map[string]bool{}
	for i, refresh := range seen.Refreshes[since:] {
		people[refresh.Person] = true
		if refresh.TimeLeft < 0 {
			ledger.Late++
		}
		if i == 0 || refresh.TimeLeft < ledger.LeastLeft {
			ledger.LeastLeft = refresh.TimeLeft
		}
	}
	ledger.People = len(people)
	_ = json.NewEncoder(w).Encode(ledger) // Fails only if the client has left.
}

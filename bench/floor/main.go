// Command floor does the least that a durable /call takes. For each line of its input it
//
//  1. decodes the line, and commits its text;
//  2. posts tools/call on an open session and connection, and decodes the reply with the bot's parser;
//  3. commits the result's text in place of the message;
//  4. writes a line with the first page of that text.
//
// Commits are synced, on a database opened with the bot's own settings. Lines are served side by
// side, and commits that wait together are grouped. It seals, validates, renders and audits nothing.
package main

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"valet/bench/wire"
	"valet/storage"
)

const pageBytes = 3000

func main() {
	dir := flag.String("data", "", "the data folder")
	database := flag.String("database", "", "a PostgreSQL address, in place of SQLite")
	url := flag.String("mcp", "", "the MCP endpoint")
	token := flag.String("token", "", "its access token")
	flag.Parse()

	check(os.MkdirAll(*dir, 0o700))
	driver, source := "sqlite3", filepath.Join(*dir, "floor.db")+"?"+storage.SQLiteSettings
	if *database != "" {
		driver, source = "pgx", *database
	}
	pool, err := sql.Open(driver, source)
	check(err)
	f := floor{journal: openJournal(pool), session: openSession(*url, *token), out: json.NewEncoder(os.Stdout)}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		var message wire.Line
		check(json.Unmarshal(in.Bytes(), &message))
		go f.serve(message)
	}
}

type floor struct {
	*journal
	*session

	writing sync.Mutex
	out     *json.Encoder
}

// serve takes "/call TOOL name=value …".
func (f *floor) serve(m wire.Line) {
	f.commit(statement{f.receive, []any{m.From, m.Text}})
	words, arguments := strings.Fields(m.Text), map[string]string{}
	for _, pair := range words[2:] {
		name, value, _ := strings.Cut(pair, "=")
		arguments[name] = value
	}
	text := f.call(words[1], arguments)
	f.commit(statement{f.consume, []any{m.From}}, statement{f.keep, []any{m.From, text}})

	f.writing.Lock()
	defer f.writing.Unlock()
	check(f.out.Encode(wire.Line{To: m.From, Text: text[:min(len(text), pageBytes)]}))
}

func check(err error) {
	if err != nil {
		log.Fatal("floor: ", err)
	}
}

package storage

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"sync"
)

// prepared runs our SQL on SQLite, translating and compiling each statement once.
// It ignores cancellation: statements are short, and the driver pays a goroutine to watch for it.
type prepared struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	statements sync.Map // Our SQL to *sql.Stmt.
}

func (p *prepared) statement(query string) (*sql.Stmt, error) {
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := p.on.PrepareContext(context.Background(), forSQLite(query))
	if err != nil {
		return nil, err
	}
	if known, raced := p.statements.LoadOrStore(query, statement); raced {
		return known.(*sql.Stmt), statement.Close()
	}
	return statement, nil
}

var plannedParameter = regexp.MustCompile(`(= |LIMIT )(\$\d+)`)

func forSQLite(query string) string {
	// If SQLite's planner can see a parameter, it compiles the statement again for values such as 1.
	query = plannedParameter.ReplaceAllString(query, "${1}ifnull($2, NULL)")
	// It numbers $N by first appearance, and ?N by N.
	return strings.NewReplacer("$", "?", skipLocked, "", forUpdate, "", "/*[", "", "]*/", "").Replace(query)
}

func (p *prepared) execute(query string, args ...any) (sql.Result, error) {
	statement, err := p.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.Exec(args...)
}

func (p *prepared) query(read func(*sql.Rows) error, query string, args ...any) error {
	statement, err := p.statement(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	return readRows(rows, err, read)
}

func (p *prepared) close() (err error) {
	for _, statement := range p.statements.Range {
		err = errors.Join(err, statement.(*sql.Stmt).Close())
	}
	return err
}

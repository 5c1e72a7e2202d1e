package storage

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// resealBatch bounds what one transaction of a rotation writes.
const resealBatch = 200

// resealAll leaves the database's files with nothing that is sealed under any key but the first.
func (db *DB) resealAll(ctx context.Context, done *Rotation) error {
	// First, so that a replica with only the old key is refused from now on.
	if err := db.Write(ctx, (*Tx).writeKeyChecks); err != nil {
		return err
	}
	var names []string
	for _, table := range tables {
		if table.place == "" {
			continue
		}
		names = append(names, table.name)
		err := db.resealColumn(ctx, table, "sealed", done)
		if err == nil && table.second != "" {
			table.place += ` || '/` + table.second + `'`
			err = db.resealColumn(ctx, table, table.second, done)
		}
		if err != nil {
			return fmt.Errorf("reseal %s: %w", table.name, err)
		}
	}
	if err := db.engine.scrub(ctx, names); err != nil {
		return fmt.Errorf("erase the old ciphertext: %w", err)
	}
	return nil
}

func (db *DB) resealColumn(ctx context.Context, table table, column string, done *Rotation) (err error) {
	var last []any
	for more := true; more; more = err == nil && last != nil {
		err = db.Write(ctx, func(tx *Tx) (err error) {
			last, err = tx.resealAfter(table, column, last, done)
			return err
		})
	}
	return err
}

// resealAfter reseals a batch of rows, and returns the key of the last, or nil if there were none.
func (tx *Tx) resealAfter(table table, column string, after []any, done *Rotation) (last []any, err error) {
	parameters := make([]string, strings.Count(table.key, ",")+1)
	for i := range parameters {
		parameters[i] = "$" + strconv.Itoa(i+1)
	}
	where := func(relation string) string {
		return ` AND (` + table.key + `) ` + relation + ` (` + strings.Join(parameters, ", ") + `)`
	}
	filled := ` WHERE ` + column + ` IS NOT NULL`
	query := `SELECT ` + table.key + ` FROM ` + table.name + filled
	if after != nil {
		query += where(">")
	}
	keys, err := collect(tx.Reader, func(row scanner) ([]any, error) { return scanValues(row, len(parameters)) },
		query+` ORDER BY `+table.key+` LIMIT `+strconv.Itoa(resealBatch), after...)
	if err != nil {
		return nil, err
	}

	read := `SELECT ` + table.place + `, ` + column + ` FROM ` + table.name + filled + where("=")
	update := `UPDATE ` + table.name + ` SET ` + column + ` = $` + strconv.Itoa(len(parameters)+1) + filled + where("=")
	for _, last = range keys { // One value at a time, since a message may carry a large file.
		var name string
		var sealed []byte
		if err := tx.row(read, last...).Scan(&name, &sealed); err != nil {
			return nil, err
		}
		at := place(table.name, name)
		plain, err := tx.unseal(at, sealed)
		if err != nil {
			done.Unreadable++
			continue
		}
		if err := tx.mustAffect(update, append(last, tx.seal(at, plain))...); err != nil {
			return nil, err
		}
		done.Resealed++
	}
	return last, nil
}

// scanValues reads a row whose columns' types are known only to the database.
func scanValues(row scanner, columns int) ([]any, error) {
	values, into := make([]any, columns), make([]any, columns)
	for i := range values {
		into[i] = &values[i]
	}
	return values, row.Scan(into...)
}

package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"valet/internal/secret"
)

// TableCount is how many rows a table has.
type TableCount struct {
	Table string
	Rows  int64
}

// ErrNotEmpty means that the destination of a move holds data.
var ErrNotEmpty = errors.New("the PostgreSQL database is not empty")

// Moved is what Move did.
type Moved struct {
	Tables  []TableCount
	Retired string // The folder that now holds the SQLite files.
}

// Preparation brings into a database what is kept outside it, and would otherwise be left behind.
type Preparation func(context.Context, *DB) error

// Move copies a stopped SQLite deployment into an empty PostgreSQL database. It then retires the files,
// whose refresh tokens will soon be stale enough to end people's sign-ins.
func Move(ctx context.Context, from Options, to secret.String, prepare Preparation) (done Moved, err error) {
	if done.Tables, err = copyRecords(ctx, from, to, prepare); err != nil {
		return done, err
	}
	if done.Retired, err = retireSQLite(from.DataDir); err != nil {
		return done, fmt.Errorf("the records have moved, but the SQLite files must still be taken out of %s: %w", from.DataDir, err)
	}
	return done, nil
}

// copyRecords sends the rows in one transaction, so a failure leaves at most empty tables.
func copyRecords(ctx context.Context, from Options, to secret.String, prepare Preparation) (_ []TableCount, err error) {
	if !from.URL.IsZero() {
		return nil, errors.New("the configuration already names a PostgreSQL database: leave out `database` until the move is done")
	}
	db, err := OpenStopped(ctx, from)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := prepare(ctx, db); err != nil {
		return nil, err
	}
	target, err := openPostgres(ctx, to, true)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, target.close()) }()
	if err := requireEmpty(ctx, target); err != nil {
		return nil, err
	}
	if err := migrate(ctx, target); err != nil {
		return nil, err
	}
	return copyTables(ctx, db.Read(ctx), target)
}

func requireEmpty(ctx context.Context, target *postgres) error {
	used, err := Reader{newDB(Options{}), target.reader(ctx)}.firstWithRows(target.listTables())
	if err == nil && used != "" {
		return fmt.Errorf("%w (%s has rows): create a new one, and start no bot on it before the move", ErrNotEmpty, used)
	}
	return err
}

func copyTables(ctx context.Context, source Reader, target *postgres) (counts []TableCount, err error) {
	conn, err := target.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after the commit.
	err = conn.Raw(func(driver any) error {
		raw := driver.(*stdlib.Conn).Conn() // Only pgx itself can COPY.
		for _, t := range tables {
			rows, err := copyTable(ctx, source, raw, t.name)
			if err == nil && t.serial {
				err = continueIDs(ctx, source, raw, t.name)
			}
			if err != nil {
				return fmt.Errorf("copy %s: %w", t.name, err)
			}
			counts = append(counts, TableCount{t.name, rows})
		}
		return nil
	})
	if err == nil {
		moved := AdminAction("migrate", User{}, "from SQLite to PostgreSQL", time.Now())
		err = (&Tx{Reader: Reader{source.db, direct{ctx, tx}}}).AddAudit(moved)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was moved", err)
	}
	return counts, tx.Commit()
}

// copyTable streams a table across and counts it on both sides. The drivers convert each value
// by its column's declared type, such as SQLite's 0 and 1 to booleans.
func copyTable(ctx context.Context, source Reader, target *pgx.Conn, table string) (int64, error) {
	err := source.query(func(rows *sql.Rows) error {
		columns, err := rows.Columns()
		if err != nil {
			return err
		}
		_, err = target.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
			if !rows.Next() {
				return nil, rows.Err()
			}
			return scanValues(rows, len(columns))
		}))
		return err
	}, `SELECT * FROM `+quote(table))
	if err != nil {
		return 0, err
	}

	count := `SELECT count(*) FROM ` + quote(table)
	had, err := column[int64](source.row(count))
	if err != nil {
		return 0, err
	}
	has, err := column[int64](target.QueryRow(ctx, count))
	if err == nil && has != had {
		err = fmt.Errorf("SQLite has %d rows, but PostgreSQL has %d", had, has)
	}
	return has, err
}

// continueIDs starts a sequence after every id that SQLite gave out, even to a user who has been deleted.
func continueIDs(ctx context.Context, source Reader, target *pgx.Conn, table string) error {
	last, err := column[int64](source.row(
		`SELECT COALESCE((SELECT seq FROM sqlite_sequence WHERE name = $1), max(id), 0) FROM `+quote(table), table))
	if err == nil {
		_, err = target.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, 'id'), $2, FALSE)`, table, last+1)
	}
	return err
}

func quote(table string) string { return pgx.Identifier{table}.Sanitize() }

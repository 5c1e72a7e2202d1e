package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"valet/internal/secret"
)

const postgresConnections = 16

type postgres struct {
	config *pgx.ConnConfig
	db     *sql.DB
	alone  bool               // For maintenance: one connection, and no other bot's.
	keyed  atomic.Pointer[DB] // Set once a replica has its key.
}

// parseAddress never repeats the address, which may hold a password.
func parseAddress(address secret.String) (*pgx.ConnConfig, error) {
	// An unescaped / or # in a password turns it into parts that connection errors quote.
	if u, err := url.Parse(address.Reveal()); err == nil && strings.HasPrefix(u.Scheme, "postgres") && !strings.Contains(u.Path+u.Fragment, "@") {
		if config, err := pgx.ParseConfig(address.Reveal()); err == nil {
			return config, nil
		}
	}
	return nil, errors.New("not a PostgreSQL address such as postgres://user:password@host/name; percent-encode any / ? # or % in the password")
}

func openPostgres(ctx context.Context, address secret.String, alone bool) (*postgres, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	p := &postgres{config: config, alone: alone}
	if alone {
		p.db = p.open(1)
		p.db.SetConnMaxIdleTime(0)
	} else {
		p.db = p.open(postgresConnections)
	}
	if err := p.db.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("reach the database: %w", err), p.db.Close())
	}
	return p, nil
}

func (p *postgres) open(connections int) *sql.DB {
	pool := stdlib.OpenDB(*p.config, stdlib.OptionAfterConnect(p.setUpConnection))
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	pool.SetConnMaxIdleTime(time.Minute)
	return pool
}

func (*postgres) name() string { return "postgres" }

func (*postgres) listTables() string {
	return `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename`
}

func (p *postgres) scrub(ctx context.Context, tables []string) error {
	_, err := p.db.ExecContext(ctx, `VACUUM FULL `+strings.Join(tables, ", "))
	return err
}

func (p *postgres) pool() *sql.DB { return p.db }

func (p *postgres) reader(ctx context.Context) session { return direct{ctx, p.db} }

// write needs no grouping: PostgreSQL shares an fsync between concurrent commits by itself.
func (p *postgres) write(ctx context.Context, _ <-chan struct{}, change func(session) error) error {
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := apply(change, direct{ctx, tx}); err != nil {
		_ = tx.Rollback() // A lost connection rolls back too.
		return err
	}
	return tx.Commit()
}

func (p *postgres) close() error { return p.db.Close() }

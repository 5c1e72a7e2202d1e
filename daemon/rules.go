package daemon

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"valet/internal/config"
	"valet/storage"
)

// rules holds, by its key, a hash of each section that decides who may do what. Secrets are no part of it.
type rules map[string][]byte

const rulesSetting = "daemon:rules"

func rulesOf(settings *config.Config) rules {
	all := rules{"access": hashOf(settings.Access), "roles": hashOf(settings.Roles)}
	for name, server := range settings.Servers {
		all["servers."+name] = hashOf(server)
	}
	return all
}

// hashOf leaves out unset fields and the order of the others, so that a release which adds one changes no hash.
func hashOf(section any) []byte {
	durations := json.MarshalFunc(func(d time.Duration) ([]byte, error) { return json.Marshal(d.String()) })
	encoded, _ := json.Marshal(section, // They hold only plain values.
		json.OmitZeroStructFields(true), json.WithMarshalers(durations), jsontext.AllowInvalidUTF8(true))
	_ = (*jsontext.Value)(&encoded).Canonicalize()
	sum := sha256.Sum256(encoded)
	return sum[:]
}

// auditStart records the rules that were edited while the bot was stopped, as a reload would have.
func (d *Daemon) auditStart(ctx context.Context, settings *config.Config) error {
	stored, err := d.db.Read(ctx).Setting(rulesSetting)
	if err != nil {
		return err
	}
	var before rules
	now := rulesOf(settings)
	if json.Unmarshal(stored, &before) != nil { // The first start, or they were damaged.
		return d.rememberRules(ctx, now)
	}
	changed := strings.Join(changedKeys("", before, now), ", ")
	if changed == "" {
		return nil
	}
	return d.rememberRules(ctx, now, storage.AdminAction("start", storage.User{}, "changed "+changed, time.Now()))
}

func (d *Daemon) rememberRules(ctx context.Context, inForce rules, entries ...storage.AuditEntry) error {
	encoded, _ := json.Marshal(inForce)
	return d.db.Write(ctx, func(tx *storage.Tx) error {
		for _, entry := range entries {
			if err := tx.AddAudit(entry); err != nil {
				return err
			}
		}
		return tx.PutSetting(rulesSetting, encoded, time.Time{})
	})
}

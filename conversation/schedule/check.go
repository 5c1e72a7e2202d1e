package schedule

import (
	"time"

	"valet/conversation/turn"
	"valet/internal/locale"
	"valet/storage"
)

// Check reports why the words of a proposed schedule cannot be read, so that the model can try others.
func Check(proposed turn.Schedule, zone string, now time.Time) error {
	s := schedule{Zone: zone, row: storage.Schedule{Kind: proposed.Kind}}
	_, err := s.read(proposed.Text, now, locale.English)
	return err
}

package action

import (
	"fmt"
	"testing"

	"valet/internal/config"
)

func TestAPresetsContextNamesThePersonAndIgnoresCounters(t *testing.T) {
	for name, shape := range map[string]string{
		"github":  `{"login":%q,"id":7,"details":{"name":"Ann","followers":%d}}`,
		"todoist": `{"type":"user_info","userId":"7","fullName":"Ann","email":%q,"completedToday":%d}`,
	} {
		read := func(person string, counter int) Account {
			return readAccount(config.PresetNamed(name).Context, returned(fmt.Sprintf(shape, person, counter)))
		}
		ann := read("ann", 1)
		if ann.Person != "ann" || len(ann.Details) > 0 {
			t.Errorf("%s: read %+v", name, ann)
		}
		if ann.Fingerprint != read("ann", 2).Fingerprint || ann.Fingerprint == read("bob", 1).Fingerprint {
			t.Errorf("%s: the fingerprint does not follow the person alone", name)
		}
	}
}

package dispatch

import (
	"fmt"
	"testing"
	"time"

	"valet/storage"
)

func TestOnlyTheLastFewIgnoredSendersAreHeld(t *testing.T) {
	var d Dispatcher
	for _, sender := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 2, 11, 2} {
		d.ignored.add(storage.User{Address: fmt.Sprint(sender)}, time.Time{})
	}
	var held []string
	for _, one := range d.Ignored() {
		held = append(held, fmt.Sprintf("%s×%d", one.Sender.Address, one.Messages))
	}
	if fmt.Sprint(held) != "[2×3 11×1 10×1 9×1 8×1 7×1 6×1 5×1 4×1 3×1]" {
		t.Error(held)
	}
}

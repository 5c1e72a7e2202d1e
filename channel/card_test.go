package channel

import (
	"math"
	"testing"
)

func TestAddContactReadsAVCard(t *testing.T) {
	var card Card
	card.AddContact("Sam Lee", "BEGIN:VCARD\r\nVERSION:3.0\r\nN:Lee;Sam;;;\r\nitem1.TEL;waid=15550100;type=CELL:(555) 0100\r\n"+
		"TEL;VALUE=uri:tel:+1-555-0199\r\nTEL:+1 555 0199\r\nemail;type=WORK:sam@exam\r\n ple.com\r\nNOTE:TEL:1\r\nEND:VCARD")

	if want := "Sam Lee, +15550100, +15550199, sam@example.com"; card.String() != want {
		t.Errorf("got %s, want %s", card, want)
	}
}

func TestAPlaceOffTheMapHasNoPoint(t *testing.T) {
	if card := Place("Pier", "", math.NaN(), 0); card.Point != nil {
		t.Errorf("got %v", card)
	}
}

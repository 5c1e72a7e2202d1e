package dashboard

import (
	"fmt"
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
	"rsc.io/qr"

	"valet/daemon/admin"
)

func (d *dashboard) pairing(w http.ResponseWriter, r *http.Request) {
	state, err := d.Service.Pairing(r.Context())
	if err != nil {
		d.showError(w, http.StatusNotFound, err)
		return
	}
	step, err := pairingStep(state)
	if err != nil {
		d.showError(w, http.StatusInternalServerError, err)
		return
	}
	again := "Link again"
	if !state.Linked {
		again = "Start over or use a code"
		w.Header().Set("Refresh", "3") // A QR code lasts 20 s.
	}
	d.show(w, http.StatusOK, pairingView,
		h.Section(h.Class("card narrow"), step, quietButton("/whatsapp/relink", h.ID("relink"), g.Text(again))))
}

func pairingStep(state admin.Pairing) (g.Group, error) {
	const onThePhone = "On the bot’s phone, open WhatsApp › Linked devices › "
	switch {
	case state.Linked:
		return g.Group{
			litHeading(good, "Linked"),
			h.P(g.Text("The bot is a linked device of "), h.Strong(h.ID("number"), g.Text(state.Number)), g.Text(".")),
			soft(advice("`bot users invite` lets someone in.")),
		}, nil
	case state.QR != "":
		picture, err := draw(state.QR)
		return g.Group{
			h.H1(g.Text("Scan to link")),
			h.P(g.Text(onThePhone + "Link a device.")),
			picture,
			soft(g.Text("This page keeps the code fresh.")),
		}, err
	case state.Code != "":
		return g.Group{
			h.H1(g.Text("Type to link")),
			h.P(g.Text(onThePhone + "Link with phone number.")),
			h.Code(h.ID("code"), g.Attr("translate", "no"), g.Text(state.Code)),
		}, nil
	case state.Problem != "":
		return g.Group{litHeading(bad, "Not linked"), h.P(advice(state.Problem))}, nil
	default:
		return g.Group{
			h.H1(g.Text("Waiting for WhatsApp")),
			h.P(g.Text("A code will appear here. With several replicas, only the one that holds WhatsApp shows it.")),
		}, nil
	}
}

// confirmRelink is a page of its own, because reloading would empty its field.
func (d *dashboard) confirmRelink(w http.ResponseWriter, _ *http.Request) {
	d.show(w, http.StatusOK, relinkView, relinkForm(""))
}

func (d *dashboard) relink(w http.ResponseWriter, r *http.Request) {
	if err := d.Service.Relink(r.Context(), strings.TrimSpace(r.PostFormValue("phone"))); err != nil {
		d.show(w, http.StatusBadRequest, relinkView, relinkForm(err.Error()))
		return
	}
	d.Log.Info("an admin restarted WhatsApp pairing from the dashboard", "from", hostOf(r.RemoteAddr))
	http.Redirect(w, r, "/whatsapp", http.StatusSeeOther)
}

func relinkForm(problem string) g.Node {
	return h.Form(h.Class("card narrow"), h.Method("post"), h.Action("/whatsapp/relink"),
		h.H1(g.Text("Link WhatsApp")),
		h.P(g.Text("This logs out the account that is linked now, if any. The bot is silent on WhatsApp until you link one. People keep their sign-ins.")),
		h.Label(h.For("phone"), h.Class("soft"), g.Text("To get a code to type instead of a QR, give the bot’s own number.")),
		h.Input(h.ID("phone"), h.Name("phone"), h.Type("tel"), h.Placeholder("+1 555 010 0000"), h.AutoComplete("off")),
		alert(problem),
		h.Button(h.Class("button"), h.ID("confirm"), g.Text("Start linking")),
		quietButton("/whatsapp", g.Text("Cancel")))
}

// draw makes a QR code as an SVG path, with one unit to a module.
func draw(content string) (g.Node, error) {
	const margin = 4 // Scanners need it.
	code, err := qr.Encode(content, qr.L)
	if err != nil {
		return nil, err
	}
	var path strings.Builder
	for y := range code.Size {
		for x := range code.Size {
			if code.Black(x, y) {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+margin, y+margin)
			}
		}
	}
	size := code.Size + 2*margin
	return h.SVG(h.ID("qr"), viewBox(size, size), h.Role("img"), h.Aria("label", "The pairing QR code"),
		g.El("path", g.Attr("d", path.String()))), nil
}

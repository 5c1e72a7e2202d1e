package dashboard

import (
	"fmt"
	"net/http"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
	"rsc.io/qr"

	"valet/daemon/admin"
	"valet/internal/health"
)

func (d *dashboard) pairing(w http.ResponseWriter, r *http.Request) {
	link, err := d.Service.Link(r.Context())
	if err != nil {
		d.showError(w, http.StatusNotFound, err.Error())
		return
	}
	if link.Number != "" && link.QR+link.Code == "" {
		d.show(w, http.StatusOK, pairingView, d.linked(link))
		return
	}
	step, err := pairingStep(link.Pairing)
	if err != nil {
		d.showError(w, http.StatusInternalServerError, err.Error())
		return
	}
	d.show(w, http.StatusOK, pairingView, h.Section(h.Class("card narrow"),
		h.Div(h.Class("step"), step),
		quietButton("/whatsapp/relink", h.ID("relink"), g.Text("Link another way"))))
}

// linked shows a link that exists. Ending it mends few of its troubles, so that is offered last and in small print.
func (d *dashboard) linked(link admin.Link) g.Node {
	state, next := litHeading(good, "Linked"), "`bot users invite` lets someone in."
	switch {
	case len(link.Problems) > 0:
		state, next = litHeading(bad, "Linked, but needs attention"), "The bot has kept its link."
	case !link.Linked:
		state = litHeading(warn, "Linked, but not connected")
		next = "The bot is connecting, unless another replica holds WhatsApp."
	}
	return h.Section(h.Class("card narrow"), state,
		h.P(g.Text("The bot is a linked device of "), h.Strong(h.ID("number"), g.Text(link.Number)), g.Text(".")),
		g.Map(link.Problems, func(p health.Report) g.Node { return d.notice(p, nil) }),
		soft(advice(next)),
		soft(h.A(h.ID("relink"), h.Href("/whatsapp/relink"), g.Text("End this link and make another…"))))
}

func pairingStep(state admin.Pairing) (g.Group, error) {
	const onThePhone = "On the bot’s phone, open WhatsApp › Linked devices › "
	switch {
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

func (d *dashboard) confirmRelink(w http.ResponseWriter, r *http.Request) {
	d.showRelink(w, r, http.StatusOK, "")
}

func (d *dashboard) showRelink(w http.ResponseWriter, r *http.Request, status int, problem string) {
	link, err := d.Service.Link(r.Context())
	if err != nil {
		d.showError(w, http.StatusNotFound, err.Error())
		return
	}
	d.show(w, status, relinkView, relinkForm(link.Number, problem))
}

func (d *dashboard) relink(w http.ResponseWriter, r *http.Request) {
	if err := d.Service.Relink(r.Context(), strings.TrimSpace(r.PostFormValue("phone"))); err != nil {
		d.showRelink(w, r, http.StatusBadRequest, err.Error())
		return
	}
	d.Log.Info("an admin restarted WhatsApp pairing from the dashboard", "from", hostOf(r.RemoteAddr))
	http.Redirect(w, r, "/whatsapp", http.StatusSeeOther)
}

func relinkForm(linked, problem string) g.Node {
	confirm := "Start linking"
	if linked != "" {
		confirm = "Log out and start linking"
	}
	return h.Form(h.Class("card narrow"), h.Method("post"), h.Action("/whatsapp/relink"),
		h.H1(g.Text("Link WhatsApp")),
		g.If(linked != "", h.P(warn.class("notice"), g.Text("This logs out "+linked+", and only its phone can link it "+
			"again. It mends no outage and lifts no ban."))),
		h.P(g.Text("The bot is silent on WhatsApp until you link an account. People keep their sign-ins.")),
		h.Label(h.For("phone"), h.Class("soft"),
			g.Text("To get a code to type instead of a QR, give the bot’s own number.")),
		h.Input(h.ID("phone"), h.Name("phone"), h.Type("tel"), h.Placeholder("+1 555 010 0000"), h.AutoComplete("off")),
		alert(problem),
		h.Button(h.Class("button"), h.ID("confirm"), g.Text(confirm)),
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

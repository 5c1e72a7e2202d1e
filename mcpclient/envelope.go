package mcpclient

import (
	"encoding/json"
	"net/http"
	"strings"

	"valet/internal/loose"

	"valet/internal/nearest"
)

// maxWrapping is how many envelopes and lists may stand around a status.
const maxWrapping = 3

// fields are an object's members that say something, by folded name.
type fields map[string]json.RawMessage

// value reads the outcome that structured content states.
func (j judge) value(raw json.RawMessage, depth int) finding {
	switch {
	case len(raw) == 0 || depth > maxWrapping:
	case loose.IsObject(raw):
		return j.object(raw, depth)
	case raw[0] == '[' && j.write:
		return j.batch(raw, depth)
	}
	return finding{}
}

func (j judge) object(raw json.RawMessage, depth int) finding {
	object := fields{}
	for key, value := range loose.AsObject(raw) {
		// Of two spellings of one name, the same one must always win.
		if name := nearest.Fold(key); loose.Present(value) && string(value) > string(object[name]) {
			object[name] = value
		}
	}
	own := j.stated(object)
	if !own.outcome.Accepted() && own.outcome != UnknownStatus {
		return own
	}
	if j.write && object.mentionFailure() {
		return finding{Mixed, own.status}
	}

	// Beside a change, a mere "ok" says only that the request arrived.
	definite := own.outcome == Applied && !oneOf(nearest.Fold(own.status), "ok", "success")
	inner := j.value(object.payload(own.status == ""), depth+1)
	switch {
	case own.status == "":
		return inner
	case own.outcome != Applied || inner.outcome.Accepted() || inner.outcome == UnknownStatus:
		return own
	case definite:
		return finding{Mixed, own.status}
	}
	return inner
}

// mentionFailure is a guess. It never calls a write failed: it keeps it from being called done, or repeated unasked.
func (f fields) mentionFailure() bool {
	if string(f["success"]) == "false" || string(f["ok"]) == "false" || isSet(f["error"]) || isSet(f["errors"]) {
		return true
	}
	isRecord := false // Its words and status are about itself. A list or count of failures may be a batch's.
	for name := range f {
		isRecord = isRecord || strings.HasSuffix(name, "id") && !isTraceID(name)
	}
	for name, value := range f {
		if namesTrouble(name) && isSet(value) && (!isRecord || isListOrCount(value)) {
			return true
		}
	}
	code, _ := loose.Integer(f["status"])
	return !isRecord && (code >= http.StatusBadRequest || namesTrouble(nearest.Fold(loose.String(f["status"]))))
}

func isListOrCount(raw json.RawMessage) bool { return raw[0] == '[' || '1' <= raw[0] && raw[0] <= '9' }

func namesTrouble(folded string) bool { return containsAny(folded, "error", "fail") }

func isTraceID(folded string) bool { return oneOf(folded, "requestid", "traceid", "correlationid") }

// stated reads an object's status field, or a member that is itself named needs_resolution.
func (j judge) stated(object fields) (own finding) {
	for _, name := range j.meanings.Field {
		if status, ok := loose.Scalar(object[nearest.Fold(name)]); ok {
			own = j.status(status)
			break
		}
	}
	for _, name := range j.meanings.NeedsResolution {
		switch asked := object[nearest.Fold(name)]; {
		case !j.write || !isSet(asked) || !own.outcome.Accepted():
		case own.outcome == Applied || isSet(object["applied"]):
			return finding{Mixed, own.status}
		default:
			return finding{NeedsResolution, name}
		}
	}
	return own
}

// payload returns what an envelope wraps. The status of a record beside other records is that record's own.
func (f fields) payload(underAnyName bool) (wrapped json.RawMessage) {
	for _, name := range []string{"result", "results", "data"} {
		if isNested(f[name]) {
			return f[name]
		}
	}
	if !underAnyName {
		return nil
	}
	for name, value := range f {
		switch {
		case oneOf(name, "meta", "metadata", "warnings", "links"), isTraceID(name):
		case strings.HasSuffix(name, "id"), isNested(value) && wrapped != nil:
			return nil
		case isNested(value):
			wrapped = value
		}
	}
	return wrapped
}

// batch is a success only if each of its items is.
func (j judge) batch(raw json.RawMessage, depth int) (all finding) {
	for i, item := range loose.AsList(raw) {
		switch f := j.value(item, depth+1); {
		case i == 0:
			all = f
		case f.outcome == all.outcome:
		case !f.outcome.Accepted() || !all.outcome.Accepted():
			return finding{outcome: Mixed}
		case f.outcome == Returned || all.outcome == Unchanged:
			all = f
		}
	}
	return all
}

func isNested(raw json.RawMessage) bool { return isSet(raw) && (raw[0] == '{' || raw[0] == '[') }

// isSet reports whether a value is more than null, false, zero or empty.
func isSet(raw json.RawMessage) bool {
	const roomForSpaces = 32
	return len(raw) > roomForSpaces || !oneOf(nearest.Fold(string(raw)), "", "null", "false", "0", `""`, "[]", "{}")
}

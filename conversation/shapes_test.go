package conversation

import (
	"encoding/json"
	"strconv"
	"strings"
	"sync/atomic"

	"valet/demo"
)

// reshape makes a tool return some JSON, in which $N counts its calls: "SERVER TOOL JSON [takes SCHEMA]".
func (p *player) reshape(line string) {
	words := strings.SplitN(line, " ", 3)
	result, schema, _ := strings.Cut(words[2], " takes ")
	server := p.ray
	if words[0] == "clueso" {
		server = p.clueso
	}
	var calls atomic.Int64
	server.SetTool(demo.Tool{Name: words[1], Schema: schema, Run: func(*demo.Call) (demo.Result, error) {
		return demo.Structured(json.RawMessage(strings.ReplaceAll(result, "$N", strconv.FormatInt(calls.Add(1), 10)))), nil
	}})
}

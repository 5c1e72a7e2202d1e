package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"valet/bench/wire"
	"valet/demo"
)

// report keeps each result that it has made, so that a large one costs the server only a copy.
func report(latency time.Duration) demo.Tool {
	type kind struct{ Bytes, Shape string }
	const placeholder = "TAG"
	var made sync.Map
	return demo.Tool{
		Name: wire.Report, Description: "Get the weekly report.", ReadOnly: true,
		Schema: `{"type": "object", "required": ["tag"], "properties": {"tag": {"type": "string"},
			"bytes": {"type": "string"}, "shape": {"type": "string", "enum": ["records", "prose"]}}}`,
		Run: func(call *demo.Call) (demo.Result, error) {
			var asked struct {
				kind
				Tag string
			}
			if err := json.Unmarshal(call.Arguments, &asked); err != nil {
				return nil, err
			}
			time.Sleep(latency)
			result, known := made.Load(asked.kind)
			if !known {
				size, _ := strconv.Atoi(asked.Bytes) // None asks for the smallest.
				if asked.Shape == "prose" {
					result = prose(wire.Answer(placeholder), size)
				} else {
					result = records(wire.Answer(placeholder), size)
				}
				made.Store(asked.kind, result)
			}
			return bytes.Replace(result.(demo.Result), []byte(placeholder), []byte(asked.Tag), 2), nil
		},
	}
}

// replaceCatalog leaves the report and the context call, and makes up the rest.
func replaceCatalog(crm *demo.Server, size int) {
	for _, name := range []string{
		"search_investors", "list_notes", "get_note", "add_note", "update_stage", "attach_file", "submit_feedback", "get_feedback",
	} {
		crm.RemoveTool(name)
	}
	w := newWriter()
	for i := range size - 2 {
		crm.SetTool(demo.Tool{
			Name: fmt.Sprintf("find_records_%04d", i), Description: w.words(25), ReadOnly: i%3 > 0,
			Schema: fmt.Sprintf(`{"type": "object", "required": ["query"], "properties": {"query": {"type": "string", "description": %q},
				"limit": {"type": "integer", "minimum": 1, "description": %q}, "order": {"type": "string", "enum": ["newest", "oldest"]}}}`,
				w.words(10), w.words(8)),
		})
	}
}

// survey answers its last argument.
func survey(fields int) demo.Tool {
	var names, properties []string
	for i := range fields {
		name := fmt.Sprintf(`"part%03d"`, i)
		names, properties = append(names, name), append(properties, name+`: {"type": "string", "description": "One part of the survey"}`)
	}
	return demo.Checked(demo.Tool{
		Name: "survey", Description: "Score a survey.", ReadOnly: true,
		Schema: fmt.Sprintf(`{"type": "object", "required": [%s], "properties": {%s}}`, strings.Join(names, ","), strings.Join(properties, ",")),
	}, func(_ *demo.Call, parts map[string]string) demo.Result {
		return demo.Text(wire.Answer(parts[fmt.Sprintf("part%03d", fields-1)]))
	})
}

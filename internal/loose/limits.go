package loose

import "bytes"

// What foreign JSON may cost. docs/mcp.md lists these.
const (
	MaxDepth   = 200
	MaxEntries = 100_000 // A three-byte entry costs a hundred times that in memory once it is decoded.
)

// AnyLevel makes TooMany count the values at all levels together, as decoding into a tree would.
const AnyLevel = -1

// TooDeep reports whether raw nests more than MaxDepth levels.
func TooDeep(raw []byte) bool { return DeeperThan(MaxDepth, raw) }

// DeeperThan reports whether raw nests more than limit levels.
func DeeperThan(limit int, raw []byte) bool {
	if brackets(raw) <= limit {
		return false
	}
	depth, _ := measure(raw, 0)
	return depth > limit
}

// TooMany reports whether raw has more than MaxEntries at a level, where 1 is its own.
func TooMany(level int, raw []byte) bool {
	if len(raw) < MaxEntries || level != AnyLevel && bytes.Count(raw, []byte(",")) < MaxEntries {
		return false
	}
	_, entries := measure(raw, level)
	return entries >= MaxEntries
}

// fitsParser bounds the parser's recursion as encoding/json does, and its entries, in at most one pass.
func fitsParser(raw []byte) bool {
	const maxRecursion = 10_000
	if brackets(raw) <= maxRecursion {
		return !TooMany(1, raw)
	}
	depth, entries := measure(raw, 1)
	return depth <= maxRecursion && entries < MaxEntries
}

func brackets(raw []byte) int { return bytes.Count(raw, []byte("{")) + bytes.Count(raw, []byte("[")) }

// measure returns how deeply raw nests, and about how many entries it has at a level, where 1 is its own.
func measure(raw []byte, level int) (deepest, entries int) {
	depth := 0
	for i := 0; i < len(raw); i++ {
		switch raw[i] {
		case '"':
			i = StringEnd(raw, i) - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
			if level == AnyLevel {
				entries++
			}
		case '}', ']':
			depth--
		case ',':
			if depth == level || level == AnyLevel {
				entries++
			}
		}
	}
	return deepest, entries
}

// StringEnd returns the position after the string that opens at start.
func StringEnd(raw []byte, start int) int {
	for i := start + 1; i < len(raw); i++ {
		switch raw[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(raw)
}

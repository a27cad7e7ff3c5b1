package replay

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// executionHash is that of mcptest: the SHA-256 of JSON.stringify({tool, args}).
func executionHash(tool string, arguments *jsonval.Object) string {
	return fmt.Sprintf("%x", sha256.Sum256(jsonval.Marshal(asJavaScript(jsonval.Obj("tool", tool, "args", arguments)))))
}

// asJavaScript rounds numbers and orders keys as JavaScript does.
func asJavaScript(v any) any {
	switch v := v.(type) {
	case json.Number:
		f, err := v.Float64()
		if err != nil {
			return nil // Infinity
		}
		if f == 0 {
			return 0 // also for -0
		}
		return f // encoding/json writes it as ECMAScript does
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = asJavaScript(item)
		}
		return out
	case *jsonval.Object:
		out := jsonval.Obj()
		keys := v.Keys()
		slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(arrayIndex(a), arrayIndex(b)) })
		for _, key := range keys {
			out.Set(key, asJavaScript(v.Get(key)))
		}
		return out
	}
	return v
}

// arrayIndex ranks keys: integer-like ones by value, and all others after them.
func arrayIndex(key string) uint64 {
	if n, err := strconv.ParseUint(key, 10, 32); err == nil && strconv.FormatUint(n, 10) == key {
		return n
	}
	return math.MaxUint32
}

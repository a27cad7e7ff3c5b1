package expect

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/base/jsonval"
	"github.com/mcprove/mcprove/internal/base/text"
	"github.com/mcprove/mcprove/internal/protocol/reply"
)

// The signs of a refusal within a success. They are wider than those of
// HiddenError, which warns: to doubt a success costs less than a false warning.
var (
	failureOpening = text.Pattern(`(?i)^\s*[❌⛔🚫✗✖]|^\W*(` +
		`(\w+ ){0,2}(error|failure|exception)( occurred| \w+ing\b[^:]*)?:|` +
		`failed\b|invalid\b|cannot\b|can.t\b|could ?n.?o?t\b|unable to|unknown \w+:|unsupported\b|` +
		`(fehler|erreur|errore?|erro|fout|ошибка) ?:)`)
	failureLine = text.Pattern(`(?m)^(success: false|status: (error|failed)|#+ (\w+ )?Error)\s*$`)

	failurePhrase = text.Pattern(`(?i)\b(not (be )?found|does ?n.?o?t exist|no such|already exists|` +
		`must (be|provide|specify)|(is|are) required|out of (range|bounds)|(is|are) not (a valid|\w+ed)\b|` +
		`no \w+ (found )?with (the )?(id|name)|nothing to (update|change)|` +
		`no (\w+ ){1,3}(provided|specified|given|selected|loaded|to update)|please (provide|specify))`)
	otherLanguages = text.Pattern(`(?i)找不到|未找到|不存在|已存在|错误|錯誤|失败|失敗|无效|無效|无法|無法|不能为空|` +
		`見つかりません|存在しません|エラー|찾을 수 없|오류|실패|не найден|не существует|не удалось|` +
		`nicht gefunden|existiert nicht|ungültig|fehlgeschlagen|introuvable|n.existe pas|non trouvé|invalide|` +
		`no encontrad|no existe|no se (encontró|pudo)|não encontrad|não existe|inválid|non trovat|non esiste|` +
		`niet gevonden|nie znaleziono|bulunamadı|tidak ditemukan|không tìm thấy`)
	// schemaReport matches what zod and pydantic say of input, which is long whatever the server puts around it.
	schemaReport  = text.Pattern(`"code": "(invalid_\w+|too_small|too_big)",|\b\d+ validation errors? for\b`)
	failureStatus = text.Pattern(`(?i)^(error|fail(ed|ure)?)$|not.?found`)
)

// LongestRefusal is the number of characters beyond which a text is taken for content.
const LongestRefusal = 300

// Payload returns a reply's value, less the wrapper that some SDKs put around it.
func Payload(r *reply.Reply) any {
	v := r.Value()
	if o := jsonval.AsObject(v); o.Len() == 1 && o.Has("result") {
		v = o.Get("result")
	}
	if s, ok := v.(string); ok {
		if inner, ok := jsonval.ParseText(s); ok {
			return inner
		}
	}
	return v
}

// ReadsAsRefusal reports whether a success shows a sign of a refusal. rule, if
// not nil, is an entry for errorWhen that would tell it.
func ReadsAsRefusal(r *reply.Reply) (refused bool, rule *jsonval.Object) {
	value := Payload(r)
	if rule := failedJSON(value, "$"); rule != nil {
		return true, rule
	}
	if pattern := failedProse(value); pattern != "" {
		return true, jsonval.Obj("type", "matches", "expected", pattern)
	}
	return HiddenError(r) != "", nil
}

// failedProse returns a pattern for the words in which a value tells of a failure, or "".
func failedProse(value any) string {
	said, _ := value.(string)
	if o := jsonval.AsObject(value); o.Len() == 1 {
		said = o.Str("message")
	}
	short := utf8.RuneCountInString(said) <= LongestRefusal
	if opening := failureOpening().FindString(said); opening != "" && (short || strings.HasSuffix(opening, ":")) {
		return "^" + regexp.QuoteMeta(opening)
	}
	if schemaReport().MatchString(text.Clip(said, 2*LongestRefusal)) {
		return schemaReport().String()
	}
	if !short {
		return ""
	}
	if line := failureLine().FindString(said); line != "" {
		return regexp.QuoteMeta(strings.TrimSpace(line))
	}
	// Later lines are content, such as a log's, or else advice.
	first, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
	if phrase := failurePhrase().FindString(first); phrase != "" {
		return regexp.QuoteMeta(phrase)
	}
	return regexp.QuoteMeta(otherLanguages().FindString(first))
}

// failedJSON returns the assertion that a value meets by telling of a failure, or
// nil. The value is at a JSONPath. A batch of one is as its only member.
func failedJSON(v any, at string) *jsonval.Object {
	o := jsonval.AsObject(v)
	equals := func(key string) *jsonval.Object {
		return jsonval.Obj("type", "equals", "path", at+"."+key, "expected", o.Get(key))
	}
	for _, key := range []string{"success", "ok", "found", "deleted", "removed", "updated"} {
		flag, isFlag := o.Get(key).(bool)
		describesRecord := o.Len() > 3 && key != "success" && key != "ok"
		switch {
		case !isFlag || describesRecord:
		case flag:
			return nil
		default:
			return equals(key)
		}
	}
	if o.Has("id") || IsVerdict(o) { // the first may be the record of a job that failed
		return nil
	}
	for _, key := range []string{"status", "result"} {
		if status := o.Str(key); len(status) < 30 && failureStatus().MatchString(status) {
			return equals(key)
		}
	}
	if o.Str("error") != "" {
		return jsonval.Obj("type", "matches", "path", at+".error", "expected", ".")
	}
	if o.Len() == 1 && at == "$" {
		return failedJSON(o.Get(o.Keys()[0]), "$.*")
	}
	return nil
}

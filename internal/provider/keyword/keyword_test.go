package keyword_test

import (
	"strings"
	"testing"

	"github.com/mcprove/mcprove/internal/provider/keyword"
	"github.com/mcprove/mcprove/model"
)

func TestWords(t *testing.T) {
	const want = "list pull request repository search status 検 索 größe"
	if got := strings.Join(keyword.Words("listPullRequests of the repositories, searches_status 検索 Größe"), " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChoose(t *testing.T) {
	tools := []model.Tool{
		{Name: "list_users", Description: "List all users."},
		{Name: "search_users", Description: "Find users by name."},
	}
	for prompt, want := range map[string]string{"find the user John": "search_users", "all users": "list_users", "what is the time?": ""} {
		if got := keyword.Choose(tools, prompt); got != want {
			t.Errorf("%q chose %q, want %q", prompt, got, want)
		}
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type user struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
}

type userList struct {
	Users []user `json:"users"`
}

// directory holds the users, in memory.
type directory struct {
	mu    sync.Mutex
	users []user
}

func newServer() *mcp.Server {
	d := &directory{users: []user{
		{1, "John Example", "john@example.com"},
		{2, "Johanna Sample", "johanna@example.com"},
		{42, "Test Account", "test@example.com"},
	}}
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true}
	s := mcp.NewServer(&mcp.Implementation{Name: "users", Version: "1.0.0"}, nil)
	mcp.AddTool(s, &mcp.Tool{Name: "search_users", Description: "Find users by name. Use it to search for people named or called something.", Annotations: reads}, d.search)
	mcp.AddTool(s, &mcp.Tool{Name: "get_user", Description: "Get one user by numeric id.", Annotations: reads}, d.get)
	mcp.AddTool(s, &mcp.Tool{Name: "list_users", Description: "List everyone in the directory, without any filter.", Annotations: reads}, d.list)
	mcp.AddTool(s, &mcp.Tool{Name: "create_user", Description: "Create a new user, and add the account to the directory."}, d.create)
	return s
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"part of a name"`
}

func (d *directory) search(_ context.Context, _ *mcp.CallToolRequest, in searchArgs) (*mcp.CallToolResult, userList, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := slices.DeleteFunc(slices.Clone(d.users), func(u user) bool {
		return !strings.Contains(strings.ToLower(u.Name), strings.ToLower(in.Query))
	})
	return nil, userList{found}, nil
}

func (d *directory) list(ctx context.Context, req *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, userList, error) {
	return d.search(ctx, req, searchArgs{})
}

type getArgs struct {
	UserID int `json:"user_id" jsonschema:"the user's id"`
}

func (d *directory) get(_ context.Context, _ *mcp.CallToolRequest, in getArgs) (*mcp.CallToolResult, user, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.IndexFunc(d.users, func(u user) bool { return u.ID == in.UserID })
	if i < 0 {
		return nil, user{}, fmt.Errorf("no user has the id %d", in.UserID)
	}
	return nil, d.users[i], nil
}

type createArgs struct {
	Name  string `json:"name" jsonschema:"the full name"`
	Email string `json:"email,omitempty" jsonschema:"the email address"`
}

func (d *directory) create(_ context.Context, _ *mcp.CallToolRequest, in createArgs) (*mcp.CallToolResult, user, error) {
	if strings.TrimSpace(in.Name) == "" {
		return nil, user{}, errors.New("the name is empty")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	u := user{d.users[len(d.users)-1].ID + 1, in.Name, in.Email}
	d.users = append(d.users, u)
	return nil, u, nil
}

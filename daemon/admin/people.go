package admin

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

	"valet/storage"
)

// UsersByName is Users in the order of their names. Those whom only the configuration names come last.
func (s *Service) UsersByName(ctx context.Context, cursor string, limit int) (UserPage, error) {
	r := s.DB.Read(ctx)
	if after, listed := strings.CutPrefix(cursor, listedStage); listed {
		return s.addConfigured(r, UserPage{}, limit, after)
	}
	after, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return UserPage{}, errCursor
	}
	people, next, err := r.PeopleByName(string(after), limit)
	if err != nil {
		return UserPage{}, err
	}
	users, err := s.inFull(r, people)
	if err != nil || next != "" {
		return UserPage{users, base64.RawURLEncoding.EncodeToString([]byte(next))}, err
	}
	return s.addConfigured(r, UserPage{Users: users}, limit, "")
}

// NewestUsers returns a page of those who have written, the latest to join first.
func (s *Service) NewestUsers(ctx context.Context, cursor string, limit int) (page UserPage, err error) {
	before, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil {
		return page, errCursor
	}
	r := s.DB.Read(ctx)
	stored, err := r.NewestUsers(storage.UserID(before), limit+1)
	if err != nil {
		return page, err
	}
	if len(stored) > limit {
		stored, page.Next = stored[:limit], stored[limit-1].ID.String()
	}
	page.Users, err = s.inFull(r, stored)
	return page, err
}

// SearchUsers finds up to limit people by the start of a name or an address, the end of a number, or "id:7".
func (s *Service) SearchUsers(ctx context.Context, typed string, limit int) (users []User, more bool, err error) {
	r := s.DB.Read(ctx)
	var people []storage.User
	if strings.HasPrefix(typed, "id:") {
		people = make([]storage.User, 1)
		people[0], err = s.find(r, typed)
	} else if people, more, err = r.SearchPeople(typed, limit); err == nil && !more {
		people, err = s.addListed(r, people, storage.Finder(typed), limit+1)
		people, more = people[:min(len(people), limit)], len(people) > limit
	}
	if err != nil {
		return nil, false, err
	}
	users, err = s.inFull(r, people)
	return users, more, err
}

// addListed fills people up with those whom only the configuration names.
func (s *Service) addListed(
	r storage.Reader, people []storage.User, wanted func(storage.User) bool, limit int,
) ([]storage.User, error) {
	for _, address := range s.Config().Listed() {
		listed := storage.User{Address: address}
		if len(people) == limit || !wanted(listed) {
			continue
		}
		if _, err := r.Person(address); errors.Is(err, storage.ErrNotFound) {
			people = append(people, listed)
		} else if err != nil {
			return nil, err
		}
	}
	return people, nil
}

package isl

import "sync"

// A memo keeps the answers to one kind of question, since the nests of a file often have the same model. An answer
// must depend on its question alone, so that it does not matter who asked first.
type memo[Q comparable, A any] struct {
	mu      sync.Mutex
	answers map[budgeted[Q]]func() (A, error)
}

type budgeted[Q comparable] struct {
	question Q
	budget   int
}

// ask returns what find makes of a question in a context of its own.
func (m *memo[Q, A]) ask(question Q, budget int, find func(*Ctx) A) (A, error) {
	const most = 256
	key := budgeted[Q]{question, budget}
	m.mu.Lock()
	answer := m.answers[key]
	if answer == nil {
		if len(m.answers)%most == 0 {
			m.answers = map[budgeted[Q]]func() (A, error){}
		}
		answer = sync.OnceValues(func() (A, error) {
			c := NewCtx(budget)
			defer c.Close()
			found := find(c)
			return found, c.Err()
		})
		m.answers[key] = answer
	}
	m.mu.Unlock()
	return answer()
}

package dispatch

import (
	"sync"

	"valet/storage"
)

// workerPool runs a job for users side by side, and for each user one at a time.
// A wake-up during a job makes it run once more, so none is lost.
type workerPool struct {
	job func(*worker)

	mu        sync.Mutex
	accepting bool
	workers   map[storage.UserID]*worker
	empty     chan struct{} // Closed when the last worker ends.
}

// worker is one user's goroutine.
type worker struct {
	user  storage.UserID
	why   reason        // For the current run of the job.
	next  reason        // For the next run; guarded by the pool's lock.
	woken chan struct{} // Holds a token while next is set. A job may wait on it.
}

// reason is a set of causes for a wake-up.
type reason uint8

const (
	queuedHere reason = 1 << iota // This replica queued the work.
	signalled                     // Another replica did.
	scanned                       // A scan found it waiting.
)

func (p *workerPool) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accepting, p.workers = true, map[storage.UserID]*worker{}
}

// stop lets running jobs finish, and starts no more.
func (p *workerPool) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accepting = false
}

func (p *workerPool) stopped() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.accepting
}

func (p *workerPool) wake(user storage.UserID, why reason) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch w := p.workers[user]; {
	case !p.accepting:
	case w == nil:
		if len(p.workers) == 0 {
			p.empty = make(chan struct{})
		}
		w = &worker{user: user, why: why, woken: make(chan struct{}, 1)}
		p.workers[user] = w
		go p.run(w)
	case why != scanned: // A scan also finds the work that is running.
		w.next |= why
		select {
		case w.woken <- struct{}{}:
		default:
		}
	}
}

func (p *workerPool) run(w *worker) {
	for again := true; again; again = p.runsAgain(w) {
		p.job(w)
	}
}

// runsAgain readies a worker for its next run, or ends it.
func (p *workerPool) runsAgain(w *worker) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.next != 0 && p.accepting {
		w.why, w.next = w.next, 0
		select {
		case <-w.woken:
		default:
		}
		return true
	}
	delete(p.workers, w.user)
	if len(p.workers) == 0 {
		close(p.empty)
	}
	return false
}

func (p *workerPool) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.workers)
}

// firstBusy returns a channel that closes when a busy pool empties, or nil if none is busy.
// It looks at all of them in one instant, since one may wake another just before it ends.
func firstBusy(pools []*workerPool) <-chan struct{} {
	for _, p := range pools {
		p.mu.Lock()
		defer p.mu.Unlock()
	}
	for _, p := range pools {
		if len(p.workers) > 0 {
			return p.empty
		}
	}
	return nil
}

// drain waits until the pools are idle, and stops them.
func drain(pools ...*workerPool) {
	wait := func() {
		for busy := firstBusy(pools); busy != nil; busy = firstBusy(pools) {
			<-busy
		}
	}
	wait()
	for _, p := range pools {
		p.stop()
	}
	wait()
}

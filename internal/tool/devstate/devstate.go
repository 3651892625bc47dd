// Package devstate is what entrain dev and the server that it runs agree on.
package devstate

// Variable names a folder. A server that is given one leaves its matches in its store as it
// stops, or in that folder if it has no store. The next that is given the same folder goes on with them.
const Variable = "ENTRAIN_DEV_STATE"

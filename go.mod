module github.com/entrain/entrain

go 1.26

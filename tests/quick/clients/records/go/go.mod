module request

go 1.26.0

"""A workbook, as bytes."""

import csv
import io

import openpyxl


def workbook(text):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(text)):
        book.active.append([int(cell) if cell.isdecimal() else cell for cell in row])
    book.save(data := io.BytesIO())
    return data.getvalue()

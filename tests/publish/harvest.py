"""Harvests with Sickle, printing a line for each record: harvest.py URL FORMAT [FROM]"""
import sys

from sickle import Sickle

url, prefix, *since = sys.argv[1:]
arguments = {"metadataPrefix": prefix} | ({"from": since[0]} if since else {})
for record in Sickle(url, http_method="POST").ListRecords(**arguments):
    print(record.header.identifier, "deleted" if record.deleted else len(record.metadata))

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `api_keys`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `api_keys` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `hash` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `role` varchar(16) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `cabinet_id` bigint DEFAULT NULL,
  `created_by` bigint DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `expires_at` bigint DEFAULT NULL,
  `last_used_at` bigint DEFAULT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `hash` (`hash`),
  KEY `keys_by_tenant` (`tenant_id`,`id`),
  KEY `keys_by_cabinet` (`cabinet_id`,`role`),
  KEY `keys_by_maker` (`created_by`,`role`),
  KEY `keys_by_expiry` (`expires_at`)
) ENGINE=InnoDB AUTO_INCREMENT=1798539652913434 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `api_keys` WRITE;
/*!40000 ALTER TABLE `api_keys` DISABLE KEYS */;
INSERT INTO `api_keys` VALUES (1798539652798120,1,'76b2df2ce9e1fbae3bd1774ef53c87cb28c1d6918c93166d51e91c309ba3c77d','admin','First admin key',NULL,NULL,1798539652798121,NULL,1798539654772314,1,0),(1798539652872663,1,'e2a96cca007da609d576feb752424a41cb52a9b6592fbae3faa471f840923387','driver',NULL,NULL,1798539652798120,1798539652872665,32472144000000000,NULL,1,0),(1798539652896775,2,'a6d8c9684f691c9f92ff2e2aea4c968982099c27da7a1114a57f7647f41175f1','admin','First admin key',NULL,NULL,1798539652896777,NULL,NULL,2,0),(1798539652904809,1,'906174c230e0f044a5403baa6d304a37da095e8ef620d772e769c592ba4f4b56','staff','staff',NULL,1798539652798120,1798539652904811,NULL,NULL,1,0),(1798539652907753,1,'962248d70a6441f9c16d902195aef000ab9decb9841f0ac000869f825d1d59ec','viewer','viewer',NULL,1798539652798120,1798539652907755,NULL,NULL,1,0),(1798539652910760,1,'b54a9be16d1d0a86de715a589b27f50e1306be615df22f299e755b2f40777167','device','device',2,1798539652798120,1798539652910761,NULL,NULL,1,0),(1798539652913432,1,'153d3301d98f237e04e24bd38fa000cf74c76f9bf07a0a92f72fa38955c0468a','admin','admin',NULL,1798539652798120,1798539652913433,NULL,NULL,2,1),(1798539652913433,1,'3dfab3aa38c5e4fb2f1f5ef9a5a63d52de851511372edb993b5715bed00f7e16','shopper',NULL,2,1798539652798120,1798539652966694,1798540252966694,NULL,1,0);
/*!40000 ALTER TABLE `api_keys` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinet_tags`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinet_tags` (
  `cabinet_id` bigint NOT NULL,
  `tag` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`tag`),
  KEY `tags_by_name` (`tenant_id`,`tag`,`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinet_tags` WRITE;
/*!40000 ALTER TABLE `cabinet_tags` DISABLE KEYS */;
INSERT INTO `cabinet_tags` VALUES (3,'NORTH',1);
/*!40000 ALTER TABLE `cabinet_tags` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `cabinets` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `code` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `location` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `assortment_revision` bigint NOT NULL,
  `latest_movement_at` bigint DEFAULT NULL,
  `items` bigint NOT NULL,
  `capacity` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `low_items` bigint NOT NULL,
  `empty_items` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`code`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `cabinets` WRITE;
/*!40000 ALTER TABLE `cabinets` DISABLE KEYS */;
INSERT INTO `cabinets` VALUES (1,1,'GONE','GONE',NULL,'gone\ngone',2,1,2,NULL,0,0,0,0,0,1),(2,1,'LOBBY','Café lobby','Floor 1','lobby\ncafe lobby\nfloor 1',9,2,1,1798539652958972,2,24,5,2,1,0),(3,1,'FRESH','Canteen',NULL,'fresh\ncanteen',8,1,1,1772409600000002,1,12,10,0,0,0);
/*!40000 ALTER TABLE `cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `changes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `changes` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `seq` bigint DEFAULT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `tenant_id` bigint NOT NULL,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `changes_by_seq` (`seq`)
) ENGINE=InnoDB AUTO_INCREMENT=32 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `changes` WRITE;
/*!40000 ALTER TABLE `changes` DISABLE KEYS */;
INSERT INTO `changes` VALUES (1,1,'key',0,'76b2df2ce9e1fbae3bd1774ef53c87cb28c1d6918c93166d51e91c309ba3c77d',1,1798539652798903),(2,1,'product',1,'COLA',1,1798539652813123),(3,1,'product',1,'OLD',1,1798539652813123),(4,1,'product',1,'绿茶-500',1,1798539652813123),(5,1,'stock',1,'GONE',1,1798539652823783),(6,1,'stock',1,'LOBBY',1,1798539652823783),(8,1,'stock',1,'GONE',2,1798539652835388),(9,1,'product',1,'OLD',2,1798539652839218),(10,1,'product',1,'EGG',1,1798539652846734),(11,1,'stock',1,'FRESH',1,1798539652851637),(12,1,'stock',1,'FRESH',2,1798539652856612),(13,1,'stock',1,'FRESH',5,1798539652865309),(14,1,'stock',1,'FRESH',8,1798539652871062),(15,1,'key',0,'e2a96cca007da609d576feb752424a41cb52a9b6592fbae3faa471f840923387',1,1798539652872883),(16,1,'key',0,'a6d8c9684f691c9f92ff2e2aea4c968982099c27da7a1114a57f7647f41175f1',1,1798539652897160),(17,1,'key',0,'a6d8c9684f691c9f92ff2e2aea4c968982099c27da7a1114a57f7647f41175f1',2,1798539652902017),(18,1,'key',0,'906174c230e0f044a5403baa6d304a37da095e8ef620d772e769c592ba4f4b56',1,1798539652905258),(19,1,'key',0,'962248d70a6441f9c16d902195aef000ab9decb9841f0ac000869f825d1d59ec',1,1798539652908126),(20,1,'key',0,'b54a9be16d1d0a86de715a589b27f50e1306be615df22f299e755b2f40777167',1,1798539652911106),(21,1,'key',0,'153d3301d98f237e04e24bd38fa000cf74c76f9bf07a0a92f72fa38955c0468a',1,1798539652913791),(22,1,'key',0,'153d3301d98f237e04e24bd38fa000cf74c76f9bf07a0a92f72fa38955c0468a',2,1798539652917485),(23,1,'stock',1,'LOBBY',2,1798539652923033),(24,1,'stock',1,'LOBBY',3,1798539652929303),(25,1,'stock',1,'LOBBY',4,1798539652932883),(26,1,'stock',1,'LOBBY',5,1798539652940751),(27,1,'stock',1,'LOBBY',6,1798539652944623),(28,1,'stock',1,'LOBBY',7,1798539652947699),(29,1,'stock',1,'LOBBY',8,1798539652954822),(30,2,'stock',1,'LOBBY',9,1798539652961772),(31,2,'key',0,'3dfab3aa38c5e4fb2f1f5ef9a5a63d52de851511372edb993b5715bed00f7e16',1,1798539652967576);
/*!40000 ALTER TABLE `changes` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `counted_lots`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `counted_lots` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `dates` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `counted_lots` WRITE;
/*!40000 ALTER TABLE `counted_lots` DISABLE KEYS */;
INSERT INTO `counted_lots` VALUES (3,4,4,'{\"2026-03-04\":5}');
/*!40000 ALTER TABLE `counted_lots` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `discrepant_cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `discrepant_cabinets` (
  `cabinet_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `discrepant_cabinets` WRITE;
/*!40000 ALTER TABLE `discrepant_cabinets` DISABLE KEYS */;
INSERT INTO `discrepant_cabinets` VALUES (2);
/*!40000 ALTER TABLE `discrepant_cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_heads` (
  `tenant_id` bigint NOT NULL,
  `last_number` bigint NOT NULL,
  `last_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `pruned_number` bigint NOT NULL,
  `pruned_id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `last_by_type` text COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_heads` WRITE;
/*!40000 ALTER TABLE `event_heads` DISABLE KEYS */;
INSERT INTO `event_heads` VALUES (1,39,'e6ea4b5079482f5bdd22ba1db6b5815b',0,'','{\"assortment.updated\":15,\"cabinet.created\":14,\"cabinet.deleted\":11,\"cabinet.updated\":9,\"key.created\":29,\"key.revoked\":30,\"movement.recorded\":39,\"product.created\":13,\"product.deleted\":12,\"stock.low\":32,\"stock.recovered\":19,\"webhook.created\":24,\"webhook.updated\":25}'),(2,1,'f798d2761b4aef494466f3e4de9a72c3',0,'','{\"key.created\":1}');
/*!40000 ALTER TABLE `event_heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_outbox`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_outbox` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `bytes` bigint NOT NULL,
  `events` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=29 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_outbox` WRITE;
/*!40000 ALTER TABLE `event_outbox` DISABLE KEYS */;
/*!40000 ALTER TABLE `event_outbox` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `event_skus`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `event_skus` (
  `tenant_id` bigint NOT NULL,
  `number` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `type` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`number`,`sku`),
  KEY `events_by_sku` (`tenant_id`,`sku`,`type`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `event_skus` WRITE;
/*!40000 ALTER TABLE `event_skus` DISABLE KEYS */;
INSERT INTO `event_skus` VALUES (1,7,'COLA','assortment.updated'),(1,8,'COLA','assortment.updated'),(1,10,'COLA','assortment.updated'),(1,31,'COLA','movement.recorded'),(1,33,'COLA','movement.recorded'),(1,34,'COLA','movement.recorded'),(1,37,'COLA','movement.recorded'),(1,38,'COLA','movement.recorded'),(1,39,'COLA','movement.recorded'),(1,2,'COLA','product.created'),(1,32,'COLA','stock.low'),(1,15,'EGG','assortment.updated'),(1,16,'EGG','movement.recorded'),(1,17,'EGG','movement.recorded'),(1,18,'EGG','movement.recorded'),(1,20,'EGG','movement.recorded'),(1,21,'EGG','movement.recorded'),(1,22,'EGG','movement.recorded'),(1,13,'EGG','product.created'),(1,19,'EGG','stock.recovered'),(1,36,'OLD','movement.recorded'),(1,3,'OLD','product.created'),(1,12,'OLD','product.deleted'),(1,8,'绿茶-500','assortment.updated'),(1,35,'绿茶-500','movement.recorded'),(1,4,'绿茶-500','product.created');
/*!40000 ALTER TABLE `event_skus` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `events`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `events` (
  `tenant_id` bigint NOT NULL,
  `number` bigint NOT NULL,
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `type` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `cabinet` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `created_at` bigint NOT NULL,
  `bytes` bigint NOT NULL,
  `body` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`tenant_id`,`number`),
  KEY `events_by_type` (`tenant_id`,`type`,`number`),
  KEY `events_by_cabinet` (`tenant_id`,`cabinet`,`type`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `events` WRITE;
/*!40000 ALTER TABLE `events` DISABLE KEYS */;
INSERT INTO `events` VALUES (1,1,'ad34b48af3b8d92b613fc6e78f87fe14','key.created',NULL,1798539652798145,260,'{\"id\":\"ad34b48af3b8d92b613fc6e78f87fe14\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.798145Z\",\"actor\":null,\"text\":\"The admin key “First admin key” was created\",\"data\":{\"cabinet\":null,\"id\":1798539652798120,\"name\":\"First admin key\",\"role\":\"admin\"}}'),(1,2,'77e85a2f55817faa9332c19255c99c1e','product.created',NULL,1798539652811775,396,'{\"id\":\"77e85a2f55817faa9332c19255c99c1e\",\"type\":\"product.created\",\"timestamp\":\"2026-12-29T10:20:52.811775Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Cola (COLA) was added by First admin key\",\"data\":{\"after\":{\"barcode\":\"049000006346\",\"category\":\"Drinks\",\"image_url\":\"https://shop.example/c.png\",\"name\":\"Cola\",\"price\":350},\"before\":null,\"sku\":\"COLA\"}}'),(1,3,'f85fcc4caafb857585acb5d0f830e2d3','product.created',NULL,1798539652811816,366,'{\"id\":\"f85fcc4caafb857585acb5d0f830e2d3\",\"type\":\"product.created\",\"timestamp\":\"2026-12-29T10:20:52.811816Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Withdrawn (OLD) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Withdrawn\",\"price\":100},\"before\":null,\"sku\":\"OLD\"}}'),(1,4,'fe101d2b518bd7aff69e813584abaecc','product.created',NULL,1798539652811837,384,'{\"id\":\"fe101d2b518bd7aff69e813584abaecc\",\"type\":\"product.created\",\"timestamp\":\"2026-12-29T10:20:52.811837Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product 绿茶 🍵 (绿茶-500) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"绿茶 🍵\",\"price\":200},\"before\":null,\"sku\":\"绿茶-500\"}}'),(1,5,'eefd286bca82d9e755c4e8a8fe01a092','cabinet.created','GONE',1798539652820075,321,'{\"id\":\"eefd286bca82d9e755c4e8a8fe01a092\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-29T10:20:52.820075Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet GONE was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"GONE\",\"tags\":[]},\"before\":null,\"cabinet\":\"GONE\"}}'),(1,6,'1e9a852215c040b58df27d169a70c78e','cabinet.created','LOBBY',1798539652820713,324,'{\"id\":\"1e9a852215c040b58df27d169a70c78e\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-29T10:20:52.820713Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet LOBBY was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"LOBBY\",\"tags\":[]},\"before\":null,\"cabinet\":\"LOBBY\"}}'),(1,7,'3daad1dd28e13c4f72c6acde9ae1dccb','assortment.updated','GONE',1798539652820909,386,'{\"id\":\"3daad1dd28e13c4f72c6acde9ae1dccb\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-29T10:20:52.820909Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of GONE was changed by First admin key: COLA added\",\"data\":{\"cabinet\":\"GONE\",\"changes\":[{\"after\":{\"capacity\":5,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"COLA\"}]}}'),(1,8,'96af86aea72bfbd4504e1cda9df1378e','assortment.updated','LOBBY',1798539652820953,553,'{\"id\":\"96af86aea72bfbd4504e1cda9df1378e\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-29T10:20:52.820953Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of LOBBY was changed by First admin key: COLA added, 绿茶-500 added\",\"data\":{\"cabinet\":\"LOBBY\",\"changes\":[{\"after\":{\"capacity\":18,\"low_at\":8,\"price\":null,\"slots\":[{\"capacity\":10,\"slot\":\"A1\"},{\"capacity\":8,\"slot\":\"A2\"}]},\"before\":null,\"sku\":\"COLA\"},{\"after\":{\"capacity\":6,\"low_at\":null,\"price\":240,\"slots\":[]},\"before\":null,\"sku\":\"绿茶-500\"}]}}'),(1,9,'82f957c3bce51dd427845cf68e6d7b4e','cabinet.updated','LOBBY',1798539652829383,436,'{\"id\":\"82f957c3bce51dd427845cf68e6d7b4e\",\"type\":\"cabinet.updated\",\"timestamp\":\"2026-12-29T10:20:52.829383Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet LOBBY was changed by First admin key: location from none to “Floor 1”, name from “LOBBY” to “Café lobby”\",\"data\":{\"after\":{\"location\":\"Floor 1\",\"name\":\"Café lobby\"},\"before\":{\"location\":null,\"name\":\"LOBBY\"},\"cabinet\":\"LOBBY\"}}'),(1,10,'f3503e3acb7749a8052299c2177d91ed','assortment.updated','GONE',1798539652833903,388,'{\"id\":\"f3503e3acb7749a8052299c2177d91ed\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-29T10:20:52.833903Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of GONE was changed by First admin key: COLA removed\",\"data\":{\"cabinet\":\"GONE\",\"changes\":[{\"after\":null,\"before\":{\"capacity\":5,\"low_at\":null,\"price\":null,\"slots\":[]},\"sku\":\"COLA\"}]}}'),(1,11,'4b2dd7ccd9348aa65ff073bae27973d1','cabinet.deleted','GONE',1798539652835227,323,'{\"id\":\"4b2dd7ccd9348aa65ff073bae27973d1\",\"type\":\"cabinet.deleted\",\"timestamp\":\"2026-12-29T10:20:52.835227Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet GONE was deleted by First admin key\",\"data\":{\"after\":null,\"before\":{\"location\":null,\"name\":\"GONE\",\"tags\":[]},\"cabinet\":\"GONE\"}}'),(1,12,'70ad33417a016365e9bb324db4a36195','product.deleted',NULL,1798539652839063,368,'{\"id\":\"70ad33417a016365e9bb324db4a36195\",\"type\":\"product.deleted\",\"timestamp\":\"2026-12-29T10:20:52.839063Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Withdrawn (OLD) was deleted by First admin key\",\"data\":{\"after\":null,\"before\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Withdrawn\",\"price\":100},\"sku\":\"OLD\"}}'),(1,13,'b3569c431a3155dd2ab22149d5a6fc8e','product.created',NULL,1798539652845699,390,'{\"id\":\"b3569c431a3155dd2ab22149d5a6fc8e\",\"type\":\"product.created\",\"timestamp\":\"2026-12-29T10:20:52.845699Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Product Egg (EGG) was added by First admin key\",\"data\":{\"after\":{\"barcode\":null,\"category\":null,\"image_url\":null,\"name\":\"Egg\",\"price\":400,\"shelf_life_days\":3,\"unit_cost\":150},\"before\":null,\"sku\":\"EGG\"}}'),(1,14,'f2bfa3604b9cf2f84c6f9acc342d3602','cabinet.created','FRESH',1798539652851226,333,'{\"id\":\"f2bfa3604b9cf2f84c6f9acc342d3602\",\"type\":\"cabinet.created\",\"timestamp\":\"2026-12-29T10:20:52.851226Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cabinet FRESH was added by First admin key\",\"data\":{\"after\":{\"location\":null,\"name\":\"Canteen\",\"tags\":[\"NORTH\"]},\"before\":null,\"cabinet\":\"FRESH\"}}'),(1,15,'6cc1733fb98a1a68e60208f576b3b075','assortment.updated','FRESH',1798539652855731,400,'{\"id\":\"6cc1733fb98a1a68e60208f576b3b075\",\"type\":\"assortment.updated\",\"timestamp\":\"2026-12-29T10:20:52.855731Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The assortment of FRESH was changed by First admin key: EGG added\",\"data\":{\"cabinet\":\"FRESH\",\"changes\":[{\"after\":{\"capacity\":12,\"fill_to\":10,\"low_at\":null,\"price\":null,\"slots\":[]},\"before\":null,\"sku\":\"EGG\"}]}}'),(1,16,'7d564c012835e5aa89960243c3589e8f','movement.recorded','FRESH',1798539652865065,751,'{\"id\":\"7d564c012835e5aa89960243c3589e8f\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.865065Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in FRESH by First admin key: 2 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-0ed7bab91e20269a1fbbfecc-1\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T00:00:00Z\",\"reported_at\":\"2026-03-01T00:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.861157Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":2,\"price\":null,\"balance\":2,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"sunday\",\"note\":\"Door sticks\",\"version\":3}}}'),(1,17,'439952a08b786a5165fa3344e8ec10c6','movement.recorded','FRESH',1798539652865083,747,'{\"id\":\"439952a08b786a5165fa3344e8ec10c6\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.865083Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in FRESH by First admin key: 1 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-0ed7bab91e20269a1fbbfecc-2\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-01T00:00:00.000001Z\",\"reported_at\":\"2026-03-01T00:00:00.000001Z\",\"received_at\":\"2026-12-29T10:20:52.861157Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":1,\"price\":null,\"balance\":1,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"sunday\",\"note\":\"Door sticks\",\"version\":4}}}'),(1,18,'bafdb26628a78597e5f4d0de359a007b','movement.recorded','FRESH',1798539652865092,779,'{\"id\":\"bafdb26628a78597e5f4d0de359a007b\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.865092Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in FRESH by First admin key: 6 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-0ed7bab91e20269a1fbbfecc-3\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-01T00:00:00.000002Z\",\"reported_at\":\"2026-03-01T00:00:00.000002Z\",\"received_at\":\"2026-12-29T10:20:52.861157Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":6,\"price\":null,\"balance\":7,\"applied\":true,\"expires_on\":\"2026-03-04\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"sunday\",\"note\":\"Door sticks\",\"version\":5}}}'),(1,19,'fd05151472bb316affef6d16b012453a','stock.recovered','FRESH',1798539652865103,305,'{\"id\":\"fd05151472bb316affef6d16b012453a\",\"type\":\"stock.recovered\",\"timestamp\":\"2026-12-29T10:20:52.865103Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Egg is in stock in FRESH, with 7 inside\",\"data\":{\"cabinet\":\"FRESH\",\"low_at\":2,\"name\":\"Egg\",\"quantity\":7,\"sku\":\"EGG\"}}'),(1,20,'452a6cdffc232f778e1bf960f2e966f0','movement.recorded','FRESH',1798539652870728,748,'{\"id\":\"452a6cdffc232f778e1bf960f2e966f0\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.870728Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in FRESH by First admin key: 5 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-7299016fb7176309307da612-1\",\"kind\":\"count\",\"occurred_at\":\"2026-03-02T00:00:00Z\",\"reported_at\":\"2026-03-02T00:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.867957Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":5,\"price\":null,\"balance\":5,\"applied\":true,\"expected\":7}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"monday\",\"note\":\"Door sticks\",\"version\":6}}}'),(1,21,'07151cd3868280c07e7ef698736128c2','movement.recorded','FRESH',1798539652870744,747,'{\"id\":\"07151cd3868280c07e7ef698736128c2\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.870744Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in FRESH by First admin key: 1 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-7299016fb7176309307da612-2\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-02T00:00:00.000001Z\",\"reported_at\":\"2026-03-02T00:00:00.000001Z\",\"received_at\":\"2026-12-29T10:20:52.867957Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":1,\"price\":null,\"balance\":4,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"monday\",\"note\":\"Door sticks\",\"version\":7}}}'),(1,22,'fd24a0991eefc1109276729ac653260a','movement.recorded','FRESH',1798539652870752,780,'{\"id\":\"fd24a0991eefc1109276729ac653260a\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.870752Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in FRESH by First admin key: 6 × Egg\",\"data\":{\"cabinet\":\"FRESH\",\"movement\":{\"id\":\"visit-7299016fb7176309307da612-3\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-02T00:00:00.000002Z\",\"reported_at\":\"2026-03-02T00:00:00.000002Z\",\"received_at\":\"2026-12-29T10:20:52.867957Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"EGG\",\"quantity\":6,\"price\":null,\"balance\":10,\"applied\":true,\"expires_on\":\"2026-03-05\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"visit\":\"monday\",\"note\":\"Door sticks\",\"version\":8}}}'),(1,23,'5cd5a2afb0dba211584a2279a79ec53d','key.created',NULL,1798539652872680,357,'{\"id\":\"5cd5a2afb0dba211584a2279a79ec53d\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.87268Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The driver key 1798539652872663 was created by First admin key\",\"data\":{\"cabinet\":null,\"expires_at\":\"2999-01-01T00:00:00Z\",\"id\":1798539652872663,\"name\":null,\"role\":\"driver\"}}'),(1,24,'3dbbddb4a282b42fa4662a2e48d758dc','webhook.created',NULL,1798539652889755,401,'{\"id\":\"3dbbddb4a282b42fa4662a2e48d758dc\",\"type\":\"webhook.created\",\"timestamp\":\"2026-12-29T10:20:52.889755Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The webhook to hooks․example was added by First admin key\",\"data\":{\"after\":{\"disabled\":false,\"rotated_at\":null,\"types\":[\"webhook.deleted\"],\"url\":\"https://hooks.example/…\"},\"before\":null,\"id\":1798539652889718}}'),(1,25,'d3c8a8fa6c64b7782f053d07bf2d932d','webhook.updated',NULL,1798539652893305,337,'{\"id\":\"d3c8a8fa6c64b7782f053d07bf2d932d\",\"type\":\"webhook.updated\",\"timestamp\":\"2026-12-29T10:20:52.893305Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The webhook to hooks․example was disabled by First admin key\",\"data\":{\"after\":{\"disabled\":true},\"before\":{\"disabled\":false},\"id\":1798539652889718}}'),(1,26,'8b116d3763f3a42ec41b749397493079','key.created',NULL,1798539652904827,318,'{\"id\":\"8b116d3763f3a42ec41b749397493079\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.904827Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The staff key “staff” was created by First admin key\",\"data\":{\"cabinet\":null,\"id\":1798539652904809,\"name\":\"staff\",\"role\":\"staff\"}}'),(1,27,'6dddd79b9114a763b8f18f8456ed146f','key.created',NULL,1798539652907767,322,'{\"id\":\"6dddd79b9114a763b8f18f8456ed146f\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.907767Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The viewer key “viewer” was created by First admin key\",\"data\":{\"cabinet\":null,\"id\":1798539652907753,\"name\":\"viewer\",\"role\":\"viewer\"}}'),(1,28,'e0acfce99665f5267867c3a8d85c5d39','key.created','LOBBY',1798539652910774,334,'{\"id\":\"e0acfce99665f5267867c3a8d85c5d39\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.910774Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The device key “device” of LOBBY was created by First admin key\",\"data\":{\"cabinet\":\"LOBBY\",\"id\":1798539652910760,\"name\":\"device\",\"role\":\"device\"}}'),(1,29,'286ecafa878d4080748c881469186204','key.created',NULL,1798539652913444,318,'{\"id\":\"286ecafa878d4080748c881469186204\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.913444Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The admin key “admin” was created by First admin key\",\"data\":{\"cabinet\":null,\"id\":1798539652913432,\"name\":\"admin\",\"role\":\"admin\"}}'),(1,30,'80007357ce075851703f4a5d89f12f34','key.revoked',NULL,1798539652917312,318,'{\"id\":\"80007357ce075851703f4a5d89f12f34\",\"type\":\"key.revoked\",\"timestamp\":\"2026-12-29T10:20:52.917312Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"The admin key “admin” was revoked by First admin key\",\"data\":{\"cabinet\":null,\"id\":1798539652913432,\"name\":\"admin\",\"role\":\"admin\"}}'),(1,31,'762f2cacc4f5332d2a8825733fbbfd7e','movement.recorded','LOBBY',1798539652922860,689,'{\"id\":\"762f2cacc4f5332d2a8825733fbbfd7e\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.92286Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A count was recorded in LOBBY by First admin key: 8 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"counted\",\"kind\":\"count\",\"occurred_at\":\"2026-03-01T02:00:00Z\",\"reported_at\":\"2026-03-01T02:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.920894Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":8,\"price\":null,\"balance\":8,\"applied\":true,\"expected\":null}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":2}}}'),(1,32,'54ed31ac6c36e809d866e8ac6f257df9','stock.low','LOBBY',1798539652922884,295,'{\"id\":\"54ed31ac6c36e809d866e8ac6f257df9\",\"type\":\"stock.low\",\"timestamp\":\"2026-12-29T10:20:52.922884Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Cola is low in LOBBY, with 8 left\",\"data\":{\"cabinet\":\"LOBBY\",\"low_at\":8,\"name\":\"Cola\",\"quantity\":8,\"sku\":\"COLA\"}}'),(1,33,'3f266754abdfe445170c373312a5ed81','movement.recorded','LOBBY',1798539652929031,734,'{\"id\":\"3f266754abdfe445170c373312a5ed81\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.929031Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in LOBBY by First admin key: 1 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"late\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T01:00:00Z\",\"reported_at\":\"2026-03-01T01:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.925692Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":1,\"price\":350,\"balance\":8,\"applied\":false,\"reason\":\"the count at 2026-03-01T02:00:00Z already covers this\"}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":3}}}'),(1,34,'30d83c68c80e38e3dea9d737d1d1330e','movement.recorded','LOBBY',1798539652932728,668,'{\"id\":\"30d83c68c80e38e3dea9d737d1d1330e\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.932728Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in LOBBY by First admin key: 2 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"sold\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T03:00:00Z\",\"reported_at\":\"2026-03-01T03:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.931756Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":2,\"price\":350,\"balance\":6,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":4}}}'),(1,35,'696e2bdaf251287ac0e43c1e4c2d9c60','movement.recorded','LOBBY',1798539652940029,686,'{\"id\":\"696e2bdaf251287ac0e43c1e4c2d9c60\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.940029Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A sale was recorded in LOBBY by First admin key: 1 × 绿茶 🍵\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"oversold\",\"kind\":\"sale\",\"occurred_at\":\"2026-03-01T03:00:00Z\",\"reported_at\":\"2026-03-01T03:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.937007Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"绿茶-500\",\"quantity\":1,\"price\":240,\"balance\":-1,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":5}}}'),(1,36,'60ed6f0b228260dc6860c95ddc300331','movement.recorded','LOBBY',1798539652944432,681,'{\"id\":\"60ed6f0b228260dc6860c95ddc300331\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.944432Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A restock was recorded in LOBBY by First admin key: 4 × Withdrawn\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"filled\",\"kind\":\"restock\",\"occurred_at\":\"2026-03-01T04:00:00Z\",\"reported_at\":\"2026-03-01T04:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.943255Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"OLD\",\"quantity\":4,\"price\":null,\"balance\":4,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":6}}}'),(1,37,'1f8d73b357339b728b35e77ea55b9762','movement.recorded','LOBBY',1798539652947519,670,'{\"id\":\"1f8d73b357339b728b35e77ea55b9762\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.947519Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"Waste was recorded in LOBBY by First admin key: 1 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"spilt\",\"kind\":\"waste\",\"occurred_at\":\"2026-03-01T04:00:00Z\",\"reported_at\":\"2026-03-01T04:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.946654Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":1,\"price\":null,\"balance\":5,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":7}}}'),(1,38,'a02aed8b917fe592a3aca5cb3f04561d','movement.recorded','LOBBY',1798539652954391,677,'{\"id\":\"a02aed8b917fe592a3aca5cb3f04561d\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.954391Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A removal was recorded in LOBBY by First admin key: 3 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"mistake\",\"kind\":\"remove\",\"occurred_at\":\"2026-03-01T05:00:00Z\",\"reported_at\":\"2026-03-01T05:00:00Z\",\"received_at\":\"2026-12-29T10:20:52.952566Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":3,\"price\":null,\"balance\":2,\"applied\":true}],\"voids\":null,\"voided_by\":null,\"opening\":null,\"version\":8}}}'),(1,39,'e6ea4b5079482f5bdd22ba1db6b5815b','movement.recorded','LOBBY',1798539652961533,663,'{\"id\":\"e6ea4b5079482f5bdd22ba1db6b5815b\",\"type\":\"movement.recorded\",\"timestamp\":\"2026-12-29T10:20:52.961533Z\",\"actor\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"text\":\"A void was recorded in LOBBY by First admin key: 3 × Cola\",\"data\":{\"cabinet\":\"LOBBY\",\"movement\":{\"id\":\"undo\",\"kind\":\"void\",\"occurred_at\":\"2026-12-29T10:20:52.958972Z\",\"reported_at\":null,\"received_at\":\"2026-12-29T10:20:52.958972Z\",\"clock_suspect\":false,\"recorded_by\":{\"id\":1798539652798120,\"role\":\"admin\",\"name\":\"First admin key\"},\"lines\":[{\"sku\":\"COLA\",\"quantity\":3,\"price\":null,\"balance\":5,\"applied\":true}],\"voids\":\"mistake\",\"voided_by\":null,\"opening\":null,\"version\":9}}}'),(2,1,'f798d2761b4aef494466f3e4de9a72c3','key.created',NULL,1798539652896793,260,'{\"id\":\"f798d2761b4aef494466f3e4de9a72c3\",\"type\":\"key.created\",\"timestamp\":\"2026-12-29T10:20:52.896793Z\",\"actor\":null,\"text\":\"The admin key “First admin key” was created\",\"data\":{\"cabinet\":null,\"id\":1798539652896775,\"name\":\"First admin key\",\"role\":\"admin\"}}');
/*!40000 ALTER TABLE `events` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `feed_head`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `feed_head` (
  `id` bigint NOT NULL,
  `epoch` bigint NOT NULL,
  `head` bigint NOT NULL,
  `pruned` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `feed_head` WRITE;
/*!40000 ALTER TABLE `feed_head` DISABLE KEYS */;
INSERT INTO `feed_head` VALUES (1,184060090686875,2,0);
/*!40000 ALTER TABLE `feed_head` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `fill_levels`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `fill_levels` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `fill_to` bigint DEFAULT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `fill_levels` WRITE;
/*!40000 ALTER TABLE `fill_levels` DISABLE KEYS */;
INSERT INTO `fill_levels` VALUES (3,4,10);
/*!40000 ALTER TABLE `fill_levels` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `instances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `instances` (
  `id` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `seen_at_secs` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `instances` WRITE;
/*!40000 ALTER TABLE `instances` DISABLE KEYS */;
INSERT INTO `instances` VALUES ('ef0edbe71ea16d0bb0040513',1798539654);
/*!40000 ALTER TABLE `instances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `late_sales`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `late_sales` (
  `tenant_id` bigint NOT NULL,
  `starts_at` bigint NOT NULL,
  `id` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`starts_at`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `late_sales` WRITE;
/*!40000 ALTER TABLE `late_sales` DISABLE KEYS */;
/*!40000 ALTER TABLE `late_sales` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `line_dates`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `line_dates` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `dates` text COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `line_dates` WRITE;
/*!40000 ALTER TABLE `line_dates` DISABLE KEYS */;
INSERT INTO `line_dates` VALUES (3,4,3,'{\"2026-03-04\":6}'),(3,4,6,'{\"2026-03-05\":6}');
/*!40000 ALTER TABLE `line_dates` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `lots`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `lots` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `expires_on` varchar(10) COLLATE utf8mb4_bin NOT NULL,
  `quantity` bigint NOT NULL,
  `later` bigint NOT NULL,
  `stocked_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`,`expires_on`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `lots` WRITE;
/*!40000 ALTER TABLE `lots` DISABLE KEYS */;
INSERT INTO `lots` VALUES (3,4,'2026-03-04',4,6,1772409600000002),(3,4,'2026-03-05',6,0,1772409600000002);
/*!40000 ALTER TABLE `lots` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movement_lines`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movement_lines` (
  `movement_id` bigint NOT NULL,
  `position` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `quantity` bigint NOT NULL,
  `price` bigint DEFAULT NULL,
  `balance` bigint NOT NULL,
  `superseded_at` bigint DEFAULT NULL,
  PRIMARY KEY (`movement_id`,`position`),
  KEY `lines_by_item` (`cabinet_id`,`product_id`,`kind`,`occurred_at`),
  KEY `lines_by_time` (`tenant_id`,`kind`,`occurred_at`,`cabinet_id`,`product_id`,`quantity`,`price`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movement_lines` WRITE;
/*!40000 ALTER TABLE `movement_lines` DISABLE KEYS */;
INSERT INTO `movement_lines` VALUES (1,0,1,3,4,'count',1772323200000000,2,NULL,2,NULL),(2,0,1,3,4,'waste',1772323200000001,1,NULL,1,NULL),(3,0,1,3,4,'restock',1772323200000002,6,NULL,7,NULL),(4,0,1,3,4,'count',1772409600000000,5,NULL,5,NULL),(5,0,1,3,4,'waste',1772409600000001,1,NULL,4,NULL),(6,0,1,3,4,'restock',1772409600000002,6,NULL,10,NULL),(7,0,1,2,1,'count',1772330400000000,8,NULL,8,NULL),(8,0,1,2,1,'sale',1772326800000000,1,350,8,1772330400000000),(9,0,1,2,1,'sale',1772334000000000,2,350,6,NULL),(10,0,1,2,3,'sale',1772334000000000,1,240,-1,NULL),(11,0,1,2,2,'restock',1772337600000000,4,NULL,4,NULL),(12,0,1,2,1,'waste',1772337600000000,1,NULL,5,NULL),(13,0,1,2,1,'remove',1772341200000000,3,NULL,2,NULL),(14,0,1,2,1,'void',1798539652958972,3,NULL,5,NULL);
/*!40000 ALTER TABLE `movement_lines` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movement_notes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movement_notes` (
  `movement_id` bigint NOT NULL,
  `visit` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `note` text COLLATE utf8mb4_bin,
  PRIMARY KEY (`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movement_notes` WRITE;
/*!40000 ALTER TABLE `movement_notes` DISABLE KEYS */;
INSERT INTO `movement_notes` VALUES (1,'sunday','Door sticks'),(2,'sunday','Door sticks'),(3,'sunday','Door sticks'),(4,'monday','Door sticks'),(5,'monday','Door sticks'),(6,'monday','Door sticks');
/*!40000 ALTER TABLE `movement_notes` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `movements`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `movements` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `kind` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `fingerprint` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `occurred_at` bigint NOT NULL,
  `reported_at` bigint DEFAULT NULL,
  `received_at` bigint NOT NULL,
  `clock_suspect` tinyint(1) NOT NULL,
  `recorded_by` bigint NOT NULL,
  `voids` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `opening` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `cabinet_id` (`cabinet_id`,`client_id`),
  KEY `movements_by_time` (`cabinet_id`,`occurred_at`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `movements` WRITE;
/*!40000 ALTER TABLE `movements` DISABLE KEYS */;
INSERT INTO `movements` VALUES (1,3,'visit-0ed7bab91e20269a1fbbfecc-1','count','352f63a42d04acbd8b3e957f9a4124be39428bc7841528c67e8447dc3c5071d3',1772323200000000,1772323200000000,1798539652861157,0,1798539652798120,NULL,NULL,3),(2,3,'visit-0ed7bab91e20269a1fbbfecc-2','waste','352f63a42d04acbd8b3e957f9a4124be39428bc7841528c67e8447dc3c5071d3',1772323200000001,1772323200000001,1798539652861157,0,1798539652798120,NULL,NULL,4),(3,3,'visit-0ed7bab91e20269a1fbbfecc-3','restock','352f63a42d04acbd8b3e957f9a4124be39428bc7841528c67e8447dc3c5071d3',1772323200000002,1772323200000002,1798539652861157,0,1798539652798120,NULL,NULL,5),(4,3,'visit-7299016fb7176309307da612-1','count','00a76651863f8a48d930a36172690d4f95e141c771a05938068825c4f6d2836e',1772409600000000,1772409600000000,1798539652867957,0,1798539652798120,NULL,NULL,6),(5,3,'visit-7299016fb7176309307da612-2','waste','00a76651863f8a48d930a36172690d4f95e141c771a05938068825c4f6d2836e',1772409600000001,1772409600000001,1798539652867957,0,1798539652798120,NULL,NULL,7),(6,3,'visit-7299016fb7176309307da612-3','restock','00a76651863f8a48d930a36172690d4f95e141c771a05938068825c4f6d2836e',1772409600000002,1772409600000002,1798539652867957,0,1798539652798120,NULL,NULL,8),(7,2,'counted','count','631b355aba5bc695dc5d952a0895fcb2ae317af761074cbbaab812e9e7348022',1772330400000000,1772330400000000,1798539652920894,0,1798539652798120,NULL,NULL,2),(8,2,'late','sale','1d6839dafef57d36c8217fb053317b3e9b8c7c2eee87c2c512e0a1f6872739f0',1772326800000000,1772326800000000,1798539652925692,0,1798539652798120,NULL,NULL,3),(9,2,'sold','sale','fa30aa1b0ec3573621ae6da8b3d651690c810357209ac85870f1bac14ede177e',1772334000000000,1772334000000000,1798539652931756,0,1798539652798120,NULL,NULL,4),(10,2,'oversold','sale','8e7d8fb9ca48d61e3f582e9bba254ea5e094cff1a0b73b2494cb2959d56d26cf',1772334000000000,1772334000000000,1798539652937007,0,1798539652798120,NULL,NULL,5),(11,2,'filled','restock','0867c1528fa8fbccf56cbc1a3d9c79c8ac0aa6d494c624d30020e69e5e04dbbe',1772337600000000,1772337600000000,1798539652943255,0,1798539652798120,NULL,NULL,6),(12,2,'spilt','waste','6095b120cd23302ba3462e7ae7a1d008658859bec2f206e1875b77b3e302d46a',1772337600000000,1772337600000000,1798539652946654,0,1798539652798120,NULL,NULL,7),(13,2,'mistake','remove','a640e5d9ae7ff45011a96d7b9ce147f874f10bfdc16291bba6905e9ed3be50db',1772341200000000,1772341200000000,1798539652952566,0,1798539652798120,NULL,NULL,8),(14,2,'undo','void','00f01dfff8bb942f6e37747e6682b068dca8a05c2c6e81bfaf0a475f815aeb11',1798539652958972,NULL,1798539652958972,0,1798539652798120,'mistake',NULL,9);
/*!40000 ALTER TABLE `movements` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `openings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `openings` (
  `cabinet_id` bigint NOT NULL,
  `client_id` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  `opened_at` bigint NOT NULL,
  `opened_by` bigint NOT NULL,
  `salt` varchar(32) COLLATE utf8mb4_bin NOT NULL,
  `token_id` bigint NOT NULL,
  `expires_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`,`client_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `openings` WRITE;
/*!40000 ALTER TABLE `openings` DISABLE KEYS */;
INSERT INTO `openings` VALUES (2,'door-1',1798539652966694,1798539652798120,'738d0742f0764c289b002abe5642186a',1798539652913433,1798540252966694);
/*!40000 ALTER TABLE `openings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `pending_rebuild`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `pending_rebuild` (
  `id` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `pending_rebuild` WRITE;
/*!40000 ALTER TABLE `pending_rebuild` DISABLE KEYS */;
/*!40000 ALTER TABLE `pending_rebuild` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `product_details`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `product_details` (
  `product_id` bigint NOT NULL,
  `unit_cost` bigint DEFAULT NULL,
  `shelf_life_days` bigint DEFAULT NULL,
  PRIMARY KEY (`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `product_details` WRITE;
/*!40000 ALTER TABLE `product_details` DISABLE KEYS */;
INSERT INTO `product_details` VALUES (4,150,3);
/*!40000 ALTER TABLE `product_details` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `products`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `products` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `tenant_id` bigint NOT NULL,
  `sku` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `name` varchar(200) COLLATE utf8mb4_bin NOT NULL,
  `price` bigint NOT NULL,
  `barcode` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `category` varchar(200) COLLATE utf8mb4_bin DEFAULT NULL,
  `image_url` text COLLATE utf8mb4_bin,
  `search` text COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `tenant_id` (`tenant_id`,`sku`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `products` WRITE;
/*!40000 ALTER TABLE `products` DISABLE KEYS */;
INSERT INTO `products` VALUES (1,1,'COLA','Cola',350,'049000006346','Drinks','https://shop.example/c.png','cola\ncola\n049000006346\ndrinks',1,0),(2,1,'OLD','Withdrawn',100,NULL,NULL,NULL,'old\nwithdrawn',2,1),(3,1,'绿茶-500','绿茶 🍵',200,NULL,NULL,NULL,'绿茶-500\n绿茶 🍵',1,0),(4,1,'EGG','Egg',400,NULL,NULL,NULL,'egg\negg',1,0);
/*!40000 ALTER TABLE `products` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `rebuilt_cabinets`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `rebuilt_cabinets` (
  `cabinet_id` bigint NOT NULL,
  `version` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `rebuilt_cabinets` WRITE;
/*!40000 ALTER TABLE `rebuilt_cabinets` DISABLE KEYS */;
/*!40000 ALTER TABLE `rebuilt_cabinets` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_heads`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_heads` (
  `tenant_id` bigint NOT NULL,
  `summed_to` bigint NOT NULL,
  `revision` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sales_heads` WRITE;
/*!40000 ALTER TABLE `sales_heads` DISABLE KEYS */;
INSERT INTO `sales_heads` VALUES (1,1798502400000000,1462771207378264913);
/*!40000 ALTER TABLE `sales_heads` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_sums`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_sums` (
  `tenant_id` bigint NOT NULL,
  `grain` varchar(8) COLLATE utf8mb4_bin NOT NULL,
  `starts_at` bigint NOT NULL,
  `subject_id` bigint NOT NULL,
  `units` bigint NOT NULL,
  `revenue` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`,`grain`,`starts_at`,`subject_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `sales_sums` WRITE;
/*!40000 ALTER TABLE `sales_sums` DISABLE KEYS */;
INSERT INTO `sales_sums` VALUES (1,'cabinet',1772323200000000,2,4,1290),(1,'product',1772323200000000,1,3,1050),(1,'product',1772323200000000,3,1,240),(1,'time',1772326800000000,0,1,350),(1,'time',1772334000000000,0,3,940);
/*!40000 ALTER TABLE `sales_sums` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `seaql_migrations`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `seaql_migrations` (
  `version` varchar(255) NOT NULL,
  `applied_at` bigint NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `seaql_migrations` WRITE;
/*!40000 ALTER TABLE `seaql_migrations` DISABLE KEYS */;
INSERT INTO `seaql_migrations` VALUES ('m0001_first_schema',1798539652),('m0002_events',1798539652),('m0003_books',1798539652);
/*!40000 ALTER TABLE `seaql_migrations` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `silence_watch`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `silence_watch` (
  `id` bigint NOT NULL,
  `after_cabinet` bigint NOT NULL,
  `looked_at` bigint DEFAULT NULL,
  `resumed_at` bigint DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `silence_watch` WRITE;
/*!40000 ALTER TABLE `silence_watch` DISABLE KEYS */;
INSERT INTO `silence_watch` VALUES (1,0,1798539652774592,NULL);
/*!40000 ALTER TABLE `silence_watch` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `silences`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `silences` (
  `cabinet_id` bigint NOT NULL,
  `last_seen_at` bigint NOT NULL,
  PRIMARY KEY (`cabinet_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `silences` WRITE;
/*!40000 ALTER TABLE `silences` DISABLE KEYS */;
/*!40000 ALTER TABLE `silences` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `stock`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `stock` (
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `carried` tinyint(1) NOT NULL,
  `capacity` bigint NOT NULL,
  `low_at` bigint DEFAULT NULL,
  `price` bigint DEFAULT NULL,
  `slots` text COLLATE utf8mb4_bin,
  `balance` bigint NOT NULL,
  `counted_at` bigint DEFAULT NULL,
  PRIMARY KEY (`cabinet_id`,`product_id`),
  KEY `stock_by_product` (`product_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `stock` WRITE;
/*!40000 ALTER TABLE `stock` DISABLE KEYS */;
INSERT INTO `stock` VALUES (1,1,0,0,NULL,NULL,NULL,0,NULL),(2,1,1,18,8,NULL,'[{\"slot\":\"A1\",\"capacity\":10},{\"slot\":\"A2\",\"capacity\":8}]',5,1772330400000000),(2,2,0,0,NULL,NULL,NULL,4,NULL),(2,3,1,6,NULL,240,NULL,-1,NULL),(3,4,1,12,NULL,NULL,NULL,10,1772409600000000);
/*!40000 ALTER TABLE `stock` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tenant_settings`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tenant_settings` (
  `tenant_id` bigint NOT NULL,
  `timezone` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `silent_after_secs` bigint NOT NULL,
  PRIMARY KEY (`tenant_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `tenant_settings` WRITE;
/*!40000 ALTER TABLE `tenant_settings` DISABLE KEYS */;
INSERT INTO `tenant_settings` VALUES (1,'Asia/Shanghai',900);
/*!40000 ALTER TABLE `tenant_settings` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `tenants`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `tenants` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `currency` varchar(3) COLLATE utf8mb4_bin NOT NULL,
  `suspended` tinyint(1) NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `tenants` WRITE;
/*!40000 ALTER TABLE `tenants` DISABLE KEYS */;
INSERT INTO `tenants` VALUES (1,'acme','USD',0,1798539652797531),(2,'dormant','JPY',1,1798539652896555);
/*!40000 ALTER TABLE `tenants` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `variances`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `variances` (
  `tenant_id` bigint NOT NULL,
  `occurred_at` bigint NOT NULL,
  `cabinet_id` bigint NOT NULL,
  `product_id` bigint NOT NULL,
  `movement_id` bigint NOT NULL,
  `units` bigint NOT NULL,
  `is_opening` tinyint(1) NOT NULL,
  PRIMARY KEY (`tenant_id`,`occurred_at`,`cabinet_id`,`product_id`,`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `variances` WRITE;
/*!40000 ALTER TABLE `variances` DISABLE KEYS */;
INSERT INTO `variances` VALUES (1,1772323200000000,3,4,1,2,1),(1,1772330400000000,2,1,7,9,0),(1,1772409600000000,3,4,4,-2,0);
/*!40000 ALTER TABLE `variances` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `voids`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `voids` (
  `movement_id` bigint NOT NULL,
  `voided_by` varchar(128) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`movement_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `voids` WRITE;
/*!40000 ALTER TABLE `voids` DISABLE KEYS */;
INSERT INTO `voids` VALUES (13,'undo');
/*!40000 ALTER TABLE `voids` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `webhooks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `webhooks` (
  `id` bigint NOT NULL,
  `tenant_id` bigint NOT NULL,
  `url` text COLLATE utf8mb4_bin NOT NULL,
  `types` text COLLATE utf8mb4_bin NOT NULL,
  `secret` varchar(64) COLLATE utf8mb4_bin NOT NULL,
  `old_secret` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL,
  `rotated_at` bigint DEFAULT NULL,
  `disabled` tinyint(1) NOT NULL,
  `revision` bigint NOT NULL,
  `holder` varchar(32) COLLATE utf8mb4_bin DEFAULT NULL,
  `progress` mediumtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`),
  KEY `webhooks_by_tenant` (`tenant_id`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;
LOCK TABLES `webhooks` WRITE;
/*!40000 ALTER TABLE `webhooks` DISABLE KEYS */;
INSERT INTO `webhooks` VALUES (1798539652889718,1,'https://hooks.example/stockade','[\"webhook.deleted\"]','whsec_WlDR5EsrR7uM/z+3gr8j+XkgimHWlwMF/8Sw9pw3Pn0=',NULL,NULL,1,1,NULL,'{\"cursor\":{\"id\":\"5cd5a2afb0dba211584a2279a79ec53d\",\"number\":23},\"failing_since\":null,\"is_error_mendable\":false,\"last_error\":null,\"last_error_at\":null,\"last_success_at\":null,\"must_disable\":false,\"own_event\":\"3dbbddb4a282b42fa4662a2e48d758dc\",\"paused_until\":null,\"pending\":[],\"refused\":[],\"revision\":0,\"skipped\":0}');
/*!40000 ALTER TABLE `webhooks` ENABLE KEYS */;
UNLOCK TABLES;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;
/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;
